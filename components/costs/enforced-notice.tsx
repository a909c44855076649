import { compact } from "es-toolkit";
import { useFormatter, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { SandboxBadge } from "@/components/ui/badge";
import { Money } from "@/components/ui/figures";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import type { BudgetView } from "@/lib/monitoring/budgets/budget-status";

/** What a blocking budget without money has stopped, and what it cannot stop. */
export function EnforcedNotice({
  budget: { name, ended, sandbox, currency, stillBilling, stillBillingElsewhere: elsewhere },
}: {
  budget: BudgetView;
}): ReactNode {
  const t = useTranslations("budgets.enforced");
  const format = useFormatter();
  return (
    <Notice
      tone="bad"
      action={sandbox && <SandboxBadge />}
      title={t("title", { name, named: String(name !== ""), ended: String(ended) })}
    >
      <p>{t("help", { ended: String(ended) })}</p>
      <p className="font-medium">
        {t(stillBilling.length > 0 || elsewhere ? "stillBilling" : "nothingBills")}
      </p>
      <ul className="space-y-0.5">
        {stillBilling.map(({ deploymentId, name, serviceNodes, workerNodes, storage, hourly }) => {
          const parts = compact([
            serviceNodes > 0 && t("serviceNodes", { count: serviceNodes }),
            workerNodes > 0 && t("workerNodes", { count: workerNodes }),
            storage && t("storage"),
          ]);
          return (
            <li key={deploymentId}>
              <Link href={`/deployments/${deploymentId}`} className="link">
                {name}
              </Link>
              {parts.length > 0 && ` · ${format.list(parts)}`}
              {" · "}
              {hourly ? <Money amount={hourly} currency={currency} per="hour" /> : t("unpriced")}
            </li>
          );
        })}
        {elsewhere && (
          <li>
            <Link href="/costs" className="link">
              {t("elsewhere")}
            </Link>
            {" · "}
            <Money amount={elsewhere} currency={currency} per="hour" />
          </li>
        )}
      </ul>
    </Notice>
  );
}
