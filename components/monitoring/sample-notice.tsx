import { FlaskConical } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ActionButton } from "@/components/actions/action-button";
import { Spinner } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import type { Overview } from "@/lib/monitoring/costs/overview";

export function SampleButton(): ReactNode {
  return (
    <ActionButton icon={FlaskConical} needs="manageAccounts" operation="addSampleFleet" input={undefined}>
      {useTranslations("sample")("add")}
    </ActionButton>
  );
}

export function SampleNotice({ state }: { state: NonNullable<Overview["sample"]> }): ReactNode {
  const t = useTranslations("sample");
  const button = (
    <ActionButton small needs="manageAccounts" operation="removeSampleFleet" input={undefined}>
      {t("remove")}
    </ActionButton>
  );
  return (
    <Notice tone={state === "failed" ? "bad" : "accent"} action={state === "building" ? <Spinner /> : button}>
      {t(state)}
    </Notice>
  );
}
