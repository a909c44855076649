import { X } from "lucide-react";
import { useTranslations } from "next-intl";
import { Portal } from "radix-ui";
import type { ComponentProps, ReactNode } from "react";
import { startedRunId, useAction } from "@/components/data/use-action";
import { OtherIssues } from "@/components/specs/issue-list";
import { Button } from "@/components/ui/button";
import { ProblemNotice } from "@/components/ui/notice";
import type { InputOf, OperationName, OutputOf } from "@/lib/entry/api/calls";

interface Props<Name extends OperationName> extends ComponentProps<typeof Button> {
  operation: Name;
  input: InputOf<Name>;
  onDone?(data: OutputOf<Name>): unknown;
}

/** Performs an operation at a click. A refusal stands at the foot of the window until it is closed. */
export function ActionButton<Name extends OperationName>({
  operation,
  input,
  onDone,
  ...button
}: Props<Name>): ReactNode {
  const t = useTranslations("common");
  const { mutate, reset, isPending, data, error } = useAction(operation, onDone);
  return (
    <>
      <Button
        {...button}
        busy={button.busy || isPending || Boolean(startedRunId(data))}
        onClick={() => mutate(input)}
      />
      {error && (
        <Portal.Root className="fixed inset-x-3 bottom-3 z-50 mx-auto max-w-xl space-y-2 rounded-lg bg-surface shadow-xl">
          <ProblemNotice
            error={error}
            action={<Button small variant="quiet" icon={X} aria-label={t("close")} onClick={reset} />}
          />
          <OtherIssues error={error} shown={[]} />
        </Portal.Root>
      )}
    </>
  );
}
