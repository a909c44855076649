import { useLocale, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Badge, SandboxBadge } from "@/components/ui/badge";
import { Ago, Moment } from "@/components/ui/figures";
import { Link } from "@/components/ui/link";
import { shownParams } from "@/lib/identity/core/notice-params";
import type { AlertView } from "@/lib/monitoring/alerts/list-alerts";

const TONES = { critical: "bad", warning: "warn", info: "neutral" } as const;

/** `more` adds to each alert's row. */
export function AlertList({
  alerts,
  more,
}: {
  alerts: AlertView[];
  more?(alert: AlertView): ReactNode;
}): ReactNode {
  const t = useTranslations("alerts");
  const locale = useLocale();
  return (
    <ul className="divide-y">
      {alerts.map((alert) => {
        const {
          id,
          kind,
          severity,
          params,
          deployment,
          sandbox,
          firedAt,
          resolvedAt,
          acknowledged,
          silenced,
        } = alert;
        return (
          <li key={id} className="space-y-1 px-4 py-2.5">
            <div className="flex flex-wrap items-center gap-2">
              <Badge tone={resolvedAt ? "neutral" : TONES[severity]}>{t(`severities.${severity}`)}</Badge>
              <span className="font-medium">{t(`kinds.${kind}`)}</span>
              {deployment && (
                <Link href={`/deployments/${deployment.id}`} className="link">
                  {deployment.name}
                </Link>
              )}
              {sandbox && <SandboxBadge />}
              <span className="ml-auto text-xs text-dim">
                {firedAt &&
                  t.rich(resolvedAt ? "firedAndResolved" : "fired", {
                    fired: () => <Ago time={firedAt} />,
                    resolved: () => resolvedAt && <Ago time={resolvedAt} />,
                  })}
              </span>
            </div>
            <p className="wrap-anywhere">{t(`texts.${kind}`, shownParams(params, locale))}</p>
            <p className="text-xs wrap-anywhere text-dim empty:hidden">
              {acknowledged &&
                t.rich("acknowledgedBy", { by: acknowledged.by, at: () => <Ago time={acknowledged.at} /> })}
              {silenced && t.rich("silencedBy", { ...silenced, end: () => <Moment time={silenced.until} /> })}
            </p>
            {more?.(alert)}
          </li>
        );
      })}
    </ul>
  );
}
