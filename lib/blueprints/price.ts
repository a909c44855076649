import { Decimal } from "decimal.js";
import { groupBy } from "es-toolkit";
import type { Catalog, Quote, QuoteRequest, Term } from "@/lib/clouds/types";
import { isAppError } from "@/lib/platform/errors";
import type { JsonObject } from "@/lib/platform/json";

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
  /** Billed by what is stored or sent, which no spec tells. */
  byUsage?: boolean;
}

export interface Amounts {
  currency: string;
  hourly: string;
  monthly: string;
  /** Paid at once, for a subscription's whole term. */
  upfront: string;
}

export interface PriceLine extends Omit<PriceItem, "machine"> {
  instanceType?: string;
  spot?: boolean;
  term?: Term;
  /** Absent means unknown, never zero. */
  amounts?: Amounts;
  atMost?: Amounts;
  /** The cloud's reason for giving no quote. */
  problem?: string;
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

function totalsOf(known: Amounts[]): Amounts[] {
  return Object.entries(groupBy(known, (amounts) => amounts.currency)).map(([currency, parts]) => {
    const sum = (key: "hourly" | "monthly" | "upfront"): string =>
      Decimal.sum(...parts.map((part) => part[key])).toFixed();
    return { currency, hourly: sum("hourly"), monthly: sum("monthly"), upfront: sum("upfront") };
  });
}

async function quoteItem(
  { machine, ...item }: PriceItem,
  catalog: Catalog,
): Promise<{ line: PriceLine; at?: string }> {
  const line: PriceLine = {
    ...item,
    instanceType: machine?.instanceType,
    spot: machine?.spot,
    term: machine?.term,
  };
  if (!machine || item.quantity === undefined) return { line };
  try {
    const quote = await catalog.quote(machine);
    if (!quote) return { line };
    const { quantity, most = quantity } = item;
    const atMost = most > quantity ? amountsOf(quote, most, machine.term) : undefined;
    return { line: { ...line, amounts: amountsOf(quote, quantity, machine.term), atMost }, at: quote.at };
  } catch (error) {
    if (!isAppError(error)) throw error;
    return { line: { ...line, problem: String(error.problem.params?.code ?? error.problem.code) } };
  }
}

export async function quotePrice(items: PriceItem[], catalog: Catalog): Promise<Price> {
  const quoted = await Promise.all(items.map((item) => quoteItem(item, catalog)));
  const lines = quoted.map(({ line }) => line);
  const fullScale = lines.some(({ atMost }) => atMost)
    ? totalsOf(lines.flatMap((line) => line.atMost ?? line.amounts ?? []))
    : undefined;
  return {
    lines,
    totals: totalsOf(lines.flatMap((line) => line.amounts ?? [])),
    fullScale,
    quotedAt: quoted.flatMap(({ at }) => at ?? []).sort()[0],
  };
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
export function monthlyChange(before: Price, after: Price): { amount: string; currency: string } | undefined {
  const [currency, ...others] = new Set([...before.totals, ...after.totals].map((total) => total.currency));
  if (!currency || others.length > 0 || hasUnknownLines(before) || hasUnknownLines(after)) return undefined;
  const amount = new Decimal(after.totals[0]?.monthly ?? 0).minus(before.totals[0]?.monthly ?? 0);
  return { amount: amount.toFixed(), currency };
}
