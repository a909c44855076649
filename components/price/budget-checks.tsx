import clsx from "clsx";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";
import { Money } from "@/components/ui/figures";
import { Facts } from "@/components/ui/table";
import { hasUnknownLines, type Price } from "@/lib/blueprints/price";
import type { BudgetCheck } from "@/lib/identity/core/spending";

const TAKEN = ["spent", "committed", "needed"] as const;

/** What a plan leaves of each budget that it falls under. */
export function BudgetChecks({
  budgets,
  price,
}: {
  budgets: BudgetCheck[];
  price: Price | null | undefined;
}): ReactNode {
  const t = useTranslations("budgets.check");
  const unknown = price && hasUnknownLines(price);
  return budgets.map((budget) => {
    const { id, name, currency, from, to, amount, left, leftAtFullScale } = budget;
    const money = (amount: string): ReactNode => (
      <span className={clsx(Number(amount) < 0 && "text-bad")}>
        <Money {...{ amount, currency }} />
      </span>
    );
    const rows: [string, ReactNode][] = [
      [t("amount"), money(amount)],
      ...TAKEN.map((part): [string, ReactNode] => [
        t(part === "needed" && unknown ? "neededAtLeast" : part),
        money(budget[part]),
      ]),
      [t(unknown ? "leftAtMost" : "left"), <strong key="left">{money(left)}</strong>],
    ];
    if (leftAtFullScale !== left) rows.push([t("leftAtFullScale"), money(leftAtFullScale)]);
    return (
      <Card
        key={id}
        title={name ? t("title", { name }) : t("teamTitle")}
        aside={
          <span className="text-xs text-dim">
            {from} – {to}
          </span>
        }
      >
        <div className="[&_dd]:text-right">
          <Facts rows={rows} />
        </div>
      </Card>
    );
  });
}
