import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { ActionButton } from "@/components/actions/action-button";

/** It says so if a required expiry allowed less than its label promises. */
export function ExtendButton({ deploymentId }: { deploymentId: string }): ReactNode {
  const t = useTranslations("lifecycle");
  const [shortened, setShortened] = useState(false);
  return (
    <>
      <ActionButton
        small
        needs="edit"
        operation="extendExpiry"
        input={deploymentId}
        onDone={(extension) => setShortened(extension.shortened)}
      >
        {t("extend")}
      </ActionButton>
      {shortened && (
        <span role="status" className="order-last w-full text-xs text-warn">
          {t("shortened")}
        </span>
      )}
    </>
  );
}
