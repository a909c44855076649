import { Decimal } from "decimal.js";
import { compact, maxBy, uniq } from "es-toolkit";
import type { Term } from "@/lib/clouds/machine";
import type { Catalog, PriceSource, Quote, QuoteRequest } from "@/lib/clouds/types";
import { ifRefused, isAppError } from "@/lib/platform/errors";
import type { JsonObject } from "@/lib/platform/json";
import { type Amount, type Money, totalIn } from "@/lib/platform/money";

export const HOURS_PER_MONTH = 730;
const HOURS_IN: Record<Term["unit"], number> = {
  Week: 168,
  Month: HOURS_PER_MONTH,
  Year: 12 * HOURS_PER_MONTH,
};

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

function amountsOf(quote: Quote, quantity: number, term: Term | undefined): Amounts {
  const total = new Decimal(quote.amount).times(quantity);
  const hours = term ? HOURS_IN[term.unit] * term.count : 1;
  return {
    currency: quote.currency,
    hourly: total.div(hours).toDecimalPlaces(6).toFixed(),
    monthly: total.times(HOURS_PER_MONTH).div(hours).toDecimalPlaces(2).toFixed(),
    upfront: term ? total.toFixed() : "0",
  };
}

export function partOfEach(amounts: Amounts[], part: Exclude<keyof Amounts, "currency">): Money[] {
  return amounts.map((one) => ({ currency: one.currency, amount: one[part] }));
}

function totalsOf(known: Amounts[]): Amounts[] {
  return uniq(known.map(({ currency }) => currency)).map((currency) => ({
    currency,
    hourly: totalIn(currency, partOfEach(known, "hourly")),
    monthly: totalIn(currency, partOfEach(known, "monthly")),
    upfront: totalIn(currency, partOfEach(known, "upfront")),
  }));
}

async function quoteItem(
  { machine, alternatives = [], ...item }: PriceItem,
  catalog: Catalog,
): Promise<{ line: PriceLine; at?: string }> {
  const line: PriceLine = {
    ...item,
    instanceType: machine?.instanceType,
    spot: machine?.spot,
    term: machine?.term,
    kind: machine?.kind,
  };
  if (!machine || item.quantity === undefined) return { line };
  try {
    const quote = await catalog.quote(machine);
    if (!quote) return { line };
    const { quantity, most = quantity } = item;
    // The cloud starts no type that it refuses to quote.
    const others = await Promise.all(
      alternatives.map((one) => catalog.quote(one).catch(ifRefused(() => undefined))),
    );
    const mostExpensive = maxBy([quote, ...compact(others)], ({ amount }) => Number(amount)) ?? quote;
    const atMost =
      most > quantity || mostExpensive !== quote
        ? amountsOf(mostExpensive, Math.max(most, quantity), machine.term)
        : undefined;
    return {
      line: { ...line, amounts: amountsOf(quote, quantity, machine.term), atMost, source: quote.source },
      at: quote.source ? undefined : quote.at,
    };
  } catch (error) {
    if (!isAppError(error)) throw error;
    return { line: { ...line, problem: String(error.problem.params?.code ?? error.problem.code) } };
  }
}

export function priceOfLines(lines: PriceLine[], quotedAt: string | undefined): Price {
  const fullScale = lines.some(({ atMost }) => atMost)
    ? totalsOf(lines.flatMap((line) => line.atMost ?? line.amounts ?? []))
    : undefined;
  return { lines, totals: totalsOf(lines.flatMap((line) => line.amounts ?? [])), fullScale, quotedAt };
}

export async function quotePrice(items: PriceItem[], catalog: Catalog): Promise<Price> {
  const quoted = await Promise.all(items.map((item) => quoteItem(item, catalog)));
  return priceOfLines(
    quoted.map(({ line }) => line),
    quoted.flatMap(({ at }) => at ?? []).sort()[0],
  );
}

/** Prices a spec. If the account cannot say which machines it means, the whole price is unknown. */
export async function priceOf(
  blueprint: { price(spec: JsonObject, catalog: Catalog): PriceItem[] | Promise<PriceItem[]> },
  spec: JsonObject,
  catalog: Catalog,
): Promise<Price> {
  try {
    return await quotePrice(await blueprint.price(spec, catalog), catalog);
  } catch (error) {
    if (!isAppError(error)) throw error;
    return {
      lines: [{ label: "instances", problem: String(error.problem.params?.code ?? error.problem.code) }],
      totals: [],
    };
  }
}

export function hasUnknownLines(price: Price): boolean {
  return price.lines.some((line) => !line.amounts && !line.byUsage);
}

/** Gives the monthly difference, if both prices are wholly known and in one currency. */
export function monthlyChange(before: Price, after: Price): Money | undefined {
  const [currency, ...others] = new Set([...before.totals, ...after.totals].map((total) => total.currency));
  if (!currency || others.length > 0 || hasUnknownLines(before) || hasUnknownLines(after)) return undefined;
  const amount = new Decimal(after.totals[0]?.monthly ?? 0).minus(before.totals[0]?.monthly ?? 0);
  return { amount: amount.toFixed(), currency };
}
