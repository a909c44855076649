import { compact } from "es-toolkit";
import type { SpendCurrency } from "@/lib/platform/money";

/** How an address names a currency, such as `CNY-sandbox`. */
export function currencyKey({ currency, sandbox, converted }: SpendCurrency): string {
  return compact([currency, converted && "all", sandbox && "sandbox"]).join("-");
}

export function currencyOf(key: string | undefined): SpendCurrency | undefined {
  return key && /^[A-Z]{3}/.test(key)
    ? { currency: key.slice(0, 3), sandbox: key.endsWith("-sandbox"), converted: key.includes("-all") }
    : undefined;
}
