import { memoize } from "es-toolkit";
import { foldText } from "@/lib/platform/typing";

const SIGN = /[a-z]{0,3}\p{Sc}|[a-z]{3}|元/u.source;
const SIGNED = new RegExp(`^(?:(${SIGN}) *(?=[\\d.,])|(?=[\\d.,]))(.*[\\d.,]) *(${SIGN})?$`, "iu");
const MAX_PRICE_LENGTH = 64;

/** Splits a price such as `$0.19` or `0,19 EUR` into its number and the signs around it. */
export function splitSigns(typed: string): { number: string; signs: string[] } {
  const folded = foldText(typed);
  const [, before, number = folded, after] = (folded.length <= MAX_PRICE_LENGTH && SIGNED.exec(folded)) || [];
  return { number, signs: [before, after].filter((sign) => sign !== undefined) };
}

const signsOf = memoize((currency: string): string[] => {
  const written = ["en", "zh-CN"].flatMap((locale) =>
    (["symbol", "narrowSymbol"] as const).flatMap((currencyDisplay) =>
      new Intl.NumberFormat(locale, { style: "currency", currency, currencyDisplay })
        .formatToParts(1)
        .flatMap(({ type, value }) => (type === "currency" ? foldText(value).toUpperCase() : [])),
    ),
  );
  return [currency, ...written, ...(currency === "CNY" ? ["RMB", "元"] : [])];
});

/** Several currencies can share a sign, such as `$` or `¥`. */
export function isSignOf(currency: string, sign: string): boolean {
  return signsOf(currency).includes(sign.toUpperCase());
}
