import type { ReactNode } from "react";
import { useAction } from "@/components/data/use-action";
import type { InputOf, OperationName } from "@/lib/entry/api/calls";
import { FormDialog } from "./dialog";

/** Asks before an operation that cannot be undone. */
export function ConfirmDialog<Name extends OperationName>({
  title,
  submit,
  operation,
  input,
  onDone,
  onClose,
  children,
}: {
  title: string;
  submit: string;
  operation: Name;
  input: InputOf<Name>;
  onDone?(): void;
  onClose(): void;
  children: string;
}): ReactNode {
  const action = useAction(operation, onDone ?? onClose);
  return (
    <FormDialog danger {...{ title, submit, action, onClose }} onSubmit={() => action.mutate(input)}>
      <p>{children}</p>
    </FormDialog>
  );
}
