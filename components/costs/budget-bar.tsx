import clsx from "clsx";
import { clamp } from "es-toolkit";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Money, Percent } from "@/components/ui/figures";

/** What is spent, and paler what is forecast, as shares of a budget. */
export function BudgetBar({
  spent,
  forecast,
  budget,
  currency,
}: Record<"spent" | "forecast" | "budget" | "currency", string>): ReactNode {
  const t = useTranslations("budgets");
  const shareOf = (amount: string): number => Number(amount) / Number(budget);
  const width = (amount: string): { width: string } => ({ width: `${100 * clamp(shareOf(amount), 0, 1)}%` });
  const tone = shareOf(spent) >= 1 ? "bg-bad" : shareOf(forecast) > 1 ? "bg-warn" : "bg-accent";
  return (
    <span className="block min-w-36 space-y-1 text-xs text-dim">
      <span aria-hidden className="relative mt-1 block h-1.5 overflow-hidden rounded-full bg-line">
        <span className={clsx("absolute inset-y-0 opacity-35", tone)} style={width(forecast)} />
        <span className={clsx("absolute inset-y-0", tone)} style={width(spent)} />
      </span>
      <span className="block">
        {t.rich("share", {
          share: () => <Percent share={shareOf(forecast)} />,
          budget: () => <Money amount={budget} currency={currency} />,
        })}
      </span>
    </span>
  );
}
