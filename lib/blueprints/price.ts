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

/** A line of a blueprint's price formula. */
export interface PriceItem {
  /** A key under `price` in the blueprint's messages. */
  label: string;
  /** Tells apart lines with one label. */
  name?: string;
  quantity?: number;
  /** What autoscaling can raise the quantity to. */
  most?: number;
  /** Left out while the spec does not yet say enough, or where the cloud gives no quotes. */
  machine?: QuoteRequest;
  /** What the cloud may start in its place. */
  alternatives?: QuoteRequest[];
  /** The logical names of the resources that can go by themselves, each with an equal share of the line. */
  resources?: string[];
  /** Billed by what is stored or sent, which no spec tells. */
  byUsage?: boolean;
}

export interface Amounts {
  currency: string;
  hourly: Amount;
  monthly: Amount;
  /** Paid at once, for a subscription's whole term. */
  upfront: Amount;
}

export interface PriceLine extends Omit<PriceItem, "machine" | "alternatives"> {
  instanceType?: string;
  spot?: boolean;
  term?: Term;
  kind?: QuoteRequest["kind"];
  /** Left out, it is the cloud's quote. */
  source?: PriceSource;
  /** Absent means unknown, never zero. */
  amounts?: Amounts;
  /** At its largest, and all of the dearest type. */
  atMost?: Amounts;
  /** The cloud's reason for giving no quote. */
  problem?: string;
  /** How many more machines it has that are stopped, and not billed. */
  stopped?: number;
}

export interface Price {
  lines: PriceLine[];
  /** One per currency: different currencies are never added. */
  totals: Amounts[];
  /** The totals with all autoscaling at its maximum, if that is more. */
  fullScale?: Amounts[];
  /** When the oldest quote was given. */
  quotedAt?: string;
  /** For an edit that reaches new nodes only: the totals while the nodes that run now are still there. */
  atFirst?: Amounts[];
  /** The subscriptions that an edit orders for machines that already run. */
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
    const dearest = maxBy([quote, ...compact(others)], ({ amount }) => Number(amount)) ?? quote;
    const atMost =
      most > quantity || dearest !== quote
        ? amountsOf(dearest, Math.max(most, quantity), machine.term)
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

/** A spec's price. If the account cannot even say which machines it means, the whole of it is unknown. */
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

/** The monthly difference, where both sides are wholly known and in one currency. */
export function monthlyChange(before: Price, after: Price): Money | undefined {
  const [currency, ...others] = new Set([...before.totals, ...after.totals].map((total) => total.currency));
  if (!currency || others.length > 0 || hasUnknownLines(before) || hasUnknownLines(after)) return undefined;
  const amount = new Decimal(after.totals[0]?.monthly ?? 0).minus(before.totals[0]?.monthly ?? 0);
  return { amount: amount.toFixed(), currency };
}
