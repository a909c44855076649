import clsx from "clsx";
import { setNonce } from "get-nonce";
import { X } from "lucide-react";
import { useTranslations } from "next-intl";
import { Dialog as Primitive } from "radix-ui";
import { type ReactNode, useInsertionEffect, useState } from "react";
import { closeDialog } from "@/components/data/use-search-param";
import { Button } from "./button";

export interface DialogProps {
  title: string;
  wide?: boolean;
  /** By default, closing takes the dialog's name out of the address. */
  onClose?(): void;
  children: ReactNode;
}

export function DialogFrame({ title, wide, onClose = closeDialog, children }: DialogProps): ReactNode {
  const t = useTranslations("common");
  const [opener] = useState(() => (typeof document === "undefined" ? null : document.activeElement));
  // The content policy lets the style that stops the page from scrolling through only with this nonce.
  useInsertionEffect(() => setNonce(document.querySelector<HTMLElement>("script[nonce]")?.nonce ?? ""), []);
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
