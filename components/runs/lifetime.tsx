import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Moment } from "@/components/ui/figures";
import { Notice } from "@/components/ui/notice";
import type { DeploymentSummary } from "@/lib/provisioning/store/summaries";

/** How long the price beside it would be paid for. */
export function Lifetime({
  deployment: { expiresAt, lifetimeDays: days },
}: {
  deployment: DeploymentSummary;
}): ReactNode {
  const t = useTranslations("lifecycle");
  return (
    <Notice tone="neutral">
      <p>
        {days
          ? t("expiresAfter", { days })
          : expiresAt
            ? t.rich("expires", { at: () => <Moment time={expiresAt} /> })
            : t("never")}
      </p>
    </Notice>
  );
}
