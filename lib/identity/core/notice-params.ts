import { mapValues } from "es-toolkit";
import { isKeyOf } from "@/lib/platform/json";

type Params = Record<string, string | number>;

/** Older notifications were stored without these parameters, which their sentences now need. */
const DEFAULTS = { billed: "true", scope: "", budget: "", unknown: "false", enforced: "false" };
/** These parameters are sums of money, and are shown with this many decimals. */
const AMOUNTS = { amount: 2, against: 2, price: 3, limit: 3, hourly: 3 };

/** Formats the parameters of an alert or notice for its sentence. */
export function shownParams(params: Params, locale: string): Params {
  const currency = String(params.currency);
  const shown = mapValues(params, (value, name) =>
    isKeyOf(AMOUNTS, name) && /^[A-Z]{3}$/.test(currency)
      ? Number(value).toLocaleString(locale, {
          style: "currency",
          currency,
          minimumFractionDigits: AMOUNTS[name],
        })
      : value,
  );
  return { ...DEFAULTS, ...shown };
}
