import { Decimal } from "decimal.js";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";
import { Money } from "@/components/ui/figures";
import { Link } from "@/components/ui/link";
import { Stat, Stats } from "@/components/ui/stat";
import type { Dimension } from "@/lib/monitoring/costs/dimensions";
import type { Costs } from "@/lib/monitoring/costs/get-costs";
import { useGroupName } from "./spend-filters";

const SHOWN_RUNS = 5;

/** Up by how much, because of what, and after which run. */
export function ComparisonCard({
  costs: { billed, before, movers, runs },
  by,
  currency,
}: {
  costs: Costs;
  by: Dimension;
  currency: string;
}): ReactNode {
  const t = useTranslations("costs");
  const nameOf = useGroupName(by);
  const change = new Decimal(billed).minus(before.billed);
  return (
    <Card title={t("comparison")}>
      {before.collectedFrom ? (
        <p className="text-dim">
          {t("nothingToCompare", { from: before.from, collectedFrom: before.collectedFrom })}
        </p>
      ) : (
        <Stats>
          <Stat
            label={t("change")}
            note={t.rich("against", {
              from: before.from,
              to: before.to,
              amount: () => <Money amount={before.billed} currency={currency} />,
            })}
          >
            <Money signed amount={change.toFixed()} currency={currency} />
          </Stat>
          {movers.map((mover) => (
            <Stat key={mover.key} label={t("mover")} note={nameOf(mover)}>
              <Money signed amount={mover.change} currency={currency} />
            </Stat>
          ))}
        </Stats>
      )}
      {runs.length > 0 && (
        <ul aria-label={t("runs")} className="space-y-1 border-t pt-3">
          {runs.slice(0, SHOWN_RUNS).map(({ id, number, day, deployment, monthlyChange }) => (
            <li key={id} className="flex flex-wrap gap-x-3">
              <span className="text-dim tabular-nums">{day}</span>
              <Link className="link" href={`/runs/${id}`}>
                {deployment} #{number}
              </Link>
              <Money signed amount={monthlyChange} currency={currency} per="month" />
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}
