import type { ReactNode } from "react";
import { useAction } from "@/components/data/use-action";
import type { Outcome } from "@/lib/errors";
import { FormDialog } from "./dialog";

/** Asks before a server action that cannot be undone. */
export function ConfirmDialog({
  title,
  submit,
  action: call,
  input,
  onDone,
  onClose,
  children,
}: {
  title: string;
  submit: string;
  action(input: unknown): Promise<Outcome<unknown>>;
  input: unknown;
  onDone?(): void;
  onClose(): void;
  children: string;
}): ReactNode {
  const action = useAction(call, onDone ?? onClose);
  return (
    <FormDialog danger {...{ title, submit, action, onClose }} onSubmit={() => action.mutate(input)}>
      <p>{children}</p>
    </FormDialog>
  );
}
