import type { Term } from "@/lib/clouds/machine";
import type { PriceSource, QuoteRequest } from "@/lib/clouds/types";
import type { Amount } from "@/lib/platform/money";

export const HOURS_PER_MONTH = 730;

/** A price item is one line of a blueprint's price formula. */
export interface PriceItem {
  /** The label is a key under `price` in the blueprint's messages. */
  label: string;
  /** The name tells apart lines with the same label. */
  name?: string;
  quantity?: number;
  /** Autoscaling can raise the quantity to this number. */
  most?: number;
  /** The machine is absent while the spec is incomplete, or where the cloud gives no quotes. */
  machine?: QuoteRequest;
  /** The cloud may start one of these machines instead. */
  alternatives?: QuoteRequest[];
  /** These resources, by logical name, can each be deleted alone, and have equal shares of the line. */
  resources?: string[];
  /** The line is billed by what is stored or sent, which no spec tells. */
  byUsage?: boolean;
}

export interface Amounts {
  currency: string;
  hourly: Amount;
  monthly: Amount;
  /** This amount is paid at once, for a subscription's whole term. */
  upfront: Amount;
}

export interface PriceLine extends Omit<PriceItem, "machine" | "alternatives"> {
  instanceType?: string;
  spot?: boolean;
  term?: Term;
  kind?: QuoteRequest["kind"];
  /** Without a source, the amounts are the cloud's quote. */
  source?: PriceSource;
  /** Absent amounts are unknown, never zero. */
  amounts?: Amounts;
  /** These are the amounts at full scale, with every machine of the most expensive type. */
  atMost?: Amounts;
  /** This is the cloud's reason for giving no quote. */
  problem?: string;
  /** This many more machines are stopped, and are not billed. */
  stopped?: number;
}

export interface Price {
  lines: PriceLine[];
  /** There is one total for each currency, because currencies are never added. */
  totals: Amounts[];
  /** These are the totals with all autoscaling at its maximum, if that costs more. */
  fullScale?: Amounts[];
  /** This is the time of the oldest quote. */
  quotedAt?: string;
  /** If an edit applies only to new nodes, these are the totals while the old nodes still run. */
  atFirst?: Amounts[];
  /** The edit orders these subscriptions for machines that already run. */
  purchases?: PriceLine[];
}

export const NO_COST: Price = { lines: [], totals: [] };
export const KEPT_STORAGE: Price = { lines: [{ label: "keptStorage", byUsage: true }], totals: [] };

export function atFullScale(price: Price): Price {
  return { ...price, totals: price.fullScale ?? price.totals };
}

export function hasUnknownLines(price: Price): boolean {
  return price.lines.some((line) => !line.amounts && !line.byUsage);
}
