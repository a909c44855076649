import { PiggyBank, Receipt } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { currencyKey } from "@/components/costs/currency-key";
import type { DeploymentProps } from "@/components/data/deployment-props";
import { useRead } from "@/components/data/use-read";
import { SandboxBadge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Fetched } from "@/components/ui/fetched";
import { Money, Percent } from "@/components/ui/figures";
import { Facts } from "@/components/ui/table";
import type { DeploymentSpend } from "@/lib/monitoring/costs/deployment-spend";

function Spend({
  spend: { currency, thisMonth, lastMonth, accuracy },
}: {
  spend: DeploymentSpend;
}): ReactNode {
  const t = useTranslations("deployment.spend");
  const money = (amount: string): ReactNode => <Money {...{ amount, currency }} />;
  return (
    <div className="space-y-2 [&_dd]:text-right">
      <Facts
        rows={[
          [t("thisMonth"), <strong key="month">{money(thisMonth)}</strong>],
          [t("lastMonth"), money(lastMonth)],
        ]}
      />
      {accuracy && (
        <p className="text-xs text-dim">
          {t.rich("accuracy", {
            days: accuracy.days,
            estimated: () => money(accuracy.estimated),
            billed: () => money(accuracy.billed),
            share: () => (
              <Percent signed share={Number(accuracy.billed) / Number(accuracy.estimated) - 1} digits={1} />
            ),
          })}
        </p>
      )}
    </div>
  );
}

/** What a deployment has been billed, and how that compared with its estimate. */
export function SpendCard({ deployment: { id, account } }: DeploymentProps): ReactNode {
  const t = useTranslations("deployment.spend");
  const query = useRead("getDeploymentSpend", id);
  const { sandbox } = account;
  const currency = query.data?.[0]?.currency;
  return (
    <Card title={t("title")} aside={sandbox && <SandboxBadge />}>
      <Fetched query={query}>
        {(all) => all.map((spend) => <Spend key={spend.currency} spend={spend} />)}
      </Fetched>
      {query.data && <p className="text-xs text-dim">{t(currency ? "late" : "noBill")}</p>}
      <div className="flex flex-wrap gap-2">
        <ButtonLink
          small
          icon={Receipt}
          href={`/costs?deployment=${id}${currency ? `&purse=${currencyKey({ currency, sandbox })}` : ""}`}
        >
          {t("costs")}
        </ButtonLink>
        <ButtonLink
          small
          icon={PiggyBank}
          href={`/costs/budgets?dialog=add&deployment=${id}`}
          needs="manageBudgets"
        >
          {t("budget")}
        </ButtonLink>
      </div>
    </Card>
  );
}
