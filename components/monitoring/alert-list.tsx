import { useLocale, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Badge, SandboxBadge } from "@/components/ui/badge";
import { Ago } from "@/components/ui/figures";
import { Link } from "@/components/ui/link";
import { shownParams } from "@/lib/identity/core/notice-params";
import type { AlertKind } from "@/lib/identity/core/notification-kinds";
import type { AlertView } from "@/lib/monitoring/alerts/list-alerts";

const GRAVE: AlertKind[] = ["belowTarget", "budgetSpent", "accountFailing"];

export function AlertList({ alerts }: { alerts: AlertView[] }): ReactNode {
  const t = useTranslations("alerts");
  const locale = useLocale();
  return (
    <ul className="divide-y">
      {alerts.map(({ id, kind, params, deployment, sandbox, firedAt, resolvedAt }) => (
        <li key={id} className="space-y-1 px-4 py-2.5">
          <div className="flex flex-wrap items-center gap-2">
            <Badge tone={resolvedAt ? "neutral" : GRAVE.includes(kind) ? "bad" : "warn"}>
              {t(`kinds.${kind}`)}
            </Badge>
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
        </li>
      ))}
    </ul>
  );
}
