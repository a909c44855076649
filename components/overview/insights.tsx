import { useNow, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { currencyKey } from "@/components/costs/currency-key";
import { useGroupName } from "@/components/costs/spend-filters";
import { useRead } from "@/components/data/use-read";
import { LIVE } from "@/components/monitoring/freshness";
import { SandboxBadge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { Fetched } from "@/components/ui/fetched";
import { Money } from "@/components/ui/figures";
import { Link } from "@/components/ui/link";
import { usualRange } from "@/lib/monitoring/costs/dimensions";
import { dayOf } from "@/lib/platform/calendar";
import type { SpendCurrency } from "@/lib/platform/money";

export function MoversCard({ purse: { currency, sandbox, converted } }: { purse: SpendCurrency }): ReactNode {
  const t = useTranslations("overview");
  const nameOf = useGroupName("deployment");
  const purse = { currency, sandbox, converted };
  const query = useRead("getCosts", { ...usualRange(dayOf(useNow())), purse }, LIVE);
  return (
    <Card title={t("movers")} aside={sandbox && <SandboxBadge />}>
      <Fetched query={query}>
        {({ movers }) => (
          <ul className="space-y-2">
            {movers.length === 0 && <li className="text-dim">{t("noMovers")}</li>}
            {movers.map((mover) => (
              <li key={mover.key} className="flex justify-between gap-3">
                <Link
                  className="link wrap-anywhere"
                  href={`/costs?purse=${currencyKey(purse)}${mover.key ? `&deployment=${mover.key}&by=queue` : ""}`}
                >
                  {nameOf(mover)}
                </Link>
                <Money signed amount={mover.change} currency={currency} />
              </li>
            ))}
          </ul>
        )}
      </Fetched>
    </Card>
  );
}

const SAVINGS_SHOWN = 5;

export function SavingsCard(): ReactNode {
  const t = useTranslations("overview");
  const kinds = useTranslations("savings.kinds");
  return (
    <Card
      title={t("savings")}
      aside={
        <Link className="link" href="/costs/savings">
          {t("allSavings")}
        </Link>
      }
    >
      <Fetched query={useRead("listSavings", {}, LIVE)}>
        {(savings) => (
          <ul className="space-y-2">
            {savings.length === 0 && <li className="text-dim">{t("noSavings")}</li>}
            {savings.slice(0, SAVINGS_SHOWN).map(({ savingId, kind, name, monthly, currency, sandbox }) => (
              <li key={savingId} className="flex flex-wrap items-center gap-2">
                <span className="mr-auto wrap-anywhere">
                  {name} <span className="text-dim">· {kinds(kind)}</span>
                </span>
                {sandbox && <SandboxBadge />}
                {monthly && currency && <Money amount={monthly} currency={currency} per="month" />}
              </li>
            ))}
          </ul>
        )}
      </Fetched>
    </Card>
  );
}
