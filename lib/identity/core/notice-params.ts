import { mapValues } from "es-toolkit";
import { isKeyOf } from "@/lib/platform/json";

type Params = Record<string, string | number>;

/** For what was stored before its sentence took these. */
const DEFAULTS = { billed: "true", scope: "", budget: "", unknown: "false", enforced: "false" };
/** The parameters that are sums of money, with their decimals. */
const AMOUNTS = { amount: 2, against: 2, price: 3, limit: 3, hourly: 3 };

/** The parameters of an alert or notice, as its sentence shows them. */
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
