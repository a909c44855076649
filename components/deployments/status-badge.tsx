import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { RunBadge } from "@/components/runs/run-badge";
import { Badge, type Tone } from "@/components/ui/badge";
import type { DeploymentStatus } from "@/lib/provisioning/core/deployment-status";
import type { DeploymentSummary } from "@/lib/provisioning/store/summaries";

const TONES: Record<DeploymentStatus, Tone> = {
  draft: "neutral",
  ready: "good",
  incomplete: "bad",
  storageKept: "warn",
  destroyed: "neutral",
};

export function StatusBadges({
  deployment: { status, openRun, drifted, degraded, stillBilled },
}: {
  deployment: DeploymentSummary;
}): ReactNode {
  const t = useTranslations("deployment.statuses");
  return (
    <span className="inline-flex gap-1.5">
      {!(openRun && status === "draft") && (
        <Badge tone={degraded ? "warn" : TONES[status]}>{t(degraded ? "degraded" : status)}</Badge>
      )}
      {drifted && <Badge tone="warn">{t("drifted")}</Badge>}
      {stillBilled && <Badge tone="warn">{t("stillBilled")}</Badge>}
      {openRun && <RunBadge run={openRun} />}
    </span>
  );
}
