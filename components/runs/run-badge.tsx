import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Badge, type Tone } from "@/components/ui/badge";
import { isBusy, type RunStatus } from "@/lib/provisioning/core/run-states";

const TONES: Partial<Record<RunStatus, Tone>> = {
  succeeded: "good",
  failed: "bad",
  interrupted: "bad",
  cancelled: "warn",
  discarded: "neutral",
};

export function RunBadge({
  run: { status, cancelling, rejected },
}: {
  run: { status: RunStatus; cancelling?: boolean; rejected?: boolean };
}): ReactNode {
  const t = useTranslations("run.statuses");
  if (rejected) return <Badge tone="bad">{t("rejected")}</Badge>;
  const shown = cancelling ? "cancelled" : status;
  return (
    <Badge tone={TONES[shown] ?? "accent"} busy={isBusy(status)}>
      {t(cancelling ? "cancelling" : status)}
    </Badge>
  );
}
