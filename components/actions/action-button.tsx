import { X } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ComponentProps, ReactNode } from "react";
import { createPortal } from "react-dom";
import { startedRunId, useAction } from "@/components/data/use-action";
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
      {error &&
        createPortal(
          <div className="fixed inset-x-3 bottom-3 z-50 mx-auto max-w-xl rounded-lg bg-surface shadow-xl">
            <ProblemNotice
              error={error}
              shown={[]}
              action={<Button small variant="quiet" icon={X} aria-label={t("close")} onClick={reset} />}
            />
          </div>,
          document.body,
        )}
    </>
  );
}
