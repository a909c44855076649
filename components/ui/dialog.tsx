"use client";

import clsx from "clsx";
import { X } from "lucide-react";
import { useTranslations } from "next-intl";
import { Dialog as Primitive } from "radix-ui";
import { type ReactNode, useState } from "react";
import { Button } from "./button";
import { Form } from "./form";
import { ProblemNotice } from "./notice";

interface DialogProps {
  title: string;
  wide?: boolean;
  onClose(): void;
  children: ReactNode;
}

/** Open for as long as it is rendered. */
export function Dialog({ title, wide, onClose, children }: DialogProps): ReactNode {
  const t = useTranslations("common");
  const [opener] = useState(() => (typeof document === "undefined" ? null : document.activeElement));
  return (
    <Primitive.Root open onOpenChange={onClose}>
      <Primitive.Portal>
        <Primitive.Overlay className="fixed inset-0 z-30 overflow-y-auto bg-black/50 p-3 sm:py-16">
          <Primitive.Content
            aria-describedby={undefined}
            onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
            className={clsx(
              "relative mx-auto space-y-4 panel p-5 shadow-xl",
              wide ? "max-w-3xl" : "max-w-lg",
            )}
          >
            <Primitive.Title className="pr-8 text-base font-semibold wrap-anywhere">{title}</Primitive.Title>
            {children}
            <Button
              small
              variant="quiet"
              icon={X}
              aria-label={t("close")}
              className="absolute top-4 right-4"
              onClick={onClose}
            />
          </Primitive.Content>
        </Primitive.Overlay>
      </Primitive.Portal>
    </Primitive.Root>
  );
}

interface FormDialogProps<Input> extends DialogProps {
  submit: string;
  danger?: boolean;
  action: { isPending: boolean; error: Error | null; mutate(input: Input): void };
  input: NoInfer<Input>;
  /** Takes the place of the form, once there is any. */
  result?: ReactNode;
}

export function FormDialog<Input>({
  submit,
  danger,
  action,
  input,
  result,
  children,
  ...dialog
}: FormDialogProps<Input>): ReactNode {
  const t = useTranslations("common");
  if (result) return <Dialog {...dialog}>{result}</Dialog>;
  return (
    <Dialog {...dialog}>
      <Form className="space-y-4" onSubmit={() => action.mutate(input)}>
        {children}
        <ProblemNotice error={action.error} />
        <div className="flex justify-end gap-2">
          <Button onClick={dialog.onClose}>{t("cancel")}</Button>
          <Button type="submit" variant={danger ? "danger" : "primary"} busy={action.isPending}>
            {submit}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
