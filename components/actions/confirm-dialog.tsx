import type { ComponentProps, ReactNode } from "react";
import { useAction } from "@/components/data/use-action";
import { useDialog } from "@/components/data/use-search-param";
import { Button } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/dialog";
import type { InputOf, OperationName } from "@/lib/entry/api/calls";

interface Props<Name extends OperationName> {
  title: string;
  submit: string;
  help: string;
  operation: Name;
  input: InputOf<Name>;
  onDone?(): void;
}

/** Asks before an operation that cannot be undone. */
export function ConfirmDialog<Name extends OperationName>({
  operation,
  onDone,
  help,
  ...dialog
}: Props<Name> & { onClose(): void }): ReactNode {
  const action = useAction(operation, onDone ?? dialog.onClose);
  return (
    <FormDialog danger {...dialog} action={action} shown={[]}>
      <p>{help}</p>
    </FormDialog>
  );
}

/** The same, with the button of a row that opens it. */
export function ConfirmButton<Name extends OperationName>({
  button,
  ...props
}: Props<Name> & { button?: ComponentProps<typeof Button> }): ReactNode {
  const [dialog, open, onClose] = useDialog();
  return (
    <>
      <Button small onClick={() => open(String(props.input))} {...button}>
        {!button?.icon && props.submit}
      </Button>
      {dialog === props.input && <ConfirmDialog {...props} onClose={onClose} />}
    </>
  );
}
