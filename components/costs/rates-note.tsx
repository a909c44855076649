import { partition, uniq } from "es-toolkit";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useRead } from "@/components/data/use-read";
import { Link } from "@/components/ui/link";
import type { DayRange } from "@/lib/platform/calendar";
import { ratesUsed } from "@/lib/platform/exchange";
import type { SpendCurrency } from "@/lib/platform/money";

export function WithoutRate({ currencies }: { currencies: string[] }): ReactNode {
  const t = useTranslations("prices");
  return (
    currencies.length > 0 && (
      <span className="text-warn">{t("withoutRate", { currencies: currencies.join(", ") })}</span>
    )
  );
}

/** Under a total across currencies: the rates of its days, and the currencies that it lacks. */
export function RatesNote({
  purse,
  among,
  days,
}: {
  purse: SpendCurrency | undefined;
  among: SpendCurrency[];
  days: DayRange;
}): ReactNode {
  const t = useTranslations("prices");
  const { data } = useRead("listExchangeRates", purse?.converted ? null : undefined);
  if (!purse?.converted || !data) return null;
  const others = among.filter(
    ({ currency, sandbox }) => sandbox === purse.sandbox && currency !== purse.currency,
  );
  const usedFor = (currency: string): typeof data => ratesUsed(data, currency, purse.currency, days);
  const [counted, lacking] = partition(
    uniq(others.map(({ currency }) => currency)),
    (currency) => usedFor(currency).length > 0,
  );
  return (
    <p className="text-xs text-dim">
      <Link href="/costs/prices" className="link empty:hidden">
        {counted
          .flatMap(usedFor)
          .map((rate) => t("rateLine", { ...rate }))
          .join(" · ")}
      </Link>{" "}
      <WithoutRate currencies={lacking} />
    </p>
  );
}
