import { difference, uniq, uniqBy } from "es-toolkit";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useRead } from "@/components/data/use-read";
import { Link } from "@/components/ui/link";
import type { SpendCurrency } from "@/lib/platform/money";

/** Under a total across currencies: its rates, and the currencies that it lacks. */
export function RatesNote({
  purse,
  among,
}: {
  purse: SpendCurrency | undefined;
  among: SpendCurrency[];
}): ReactNode {
  const t = useTranslations("prices");
  const { data } = useRead("exchangeRates", purse?.converted ? null : undefined);
  if (!purse?.converted || !data) return null;
  const rates = data.filter(({ into }) => into === purse.currency);
  const lacking = difference(
    uniq(among.filter(({ sandbox }) => sandbox === purse.sandbox).map(({ currency }) => currency)),
    [purse.currency, ...rates.map(({ currency }) => currency)],
  );
  return (
    <p className="text-xs text-dim">
      <Link href="/costs/prices" className="link">
        {uniqBy(rates, ({ currency }) => currency)
          .map((rate) => t("rateLine", { ...rate }))
          .join(" · ")}
      </Link>{" "}
      {lacking.length > 0 && (
        <span className="text-warn">{t("withoutRate", { currencies: lacking.join(", ") })}</span>
      )}
    </p>
  );
}
