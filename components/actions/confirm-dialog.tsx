import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "@/components/data/use-action";
import { closeDialog } from "@/components/data/use-search-param";
import type { Need } from "@/components/data/viewer";
import { DialogButton, FormDialog } from "@/components/ui/dialog";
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
  onDone = closeDialog,
  help,
  ...dialog
}: Props<Name>): ReactNode {
  return (
    <FormDialog danger {...dialog} action={useAction(operation, onDone)} shown={[]}>
      <p>{help}</p>
    </FormDialog>
  );
}

/** A row's button that asks first. With `trash`, it shows only that icon. */
export function ConfirmButton<Name extends OperationName>({
  needs,
  trash,
  ...props
}: Props<Name> & { needs?: Need; trash?: boolean }): ReactNode {
  const name = typeof props.input === "string" ? props.input : JSON.stringify(props.input);
  return (
    <DialogButton
      small
      {...{ name, needs }}
      {...(trash && { variant: "quiet", icon: Trash2, "aria-label": props.title })}
      dialog={<ConfirmDialog {...props} />}
    >
      {!trash && props.submit}
    </DialogButton>
  );
}
