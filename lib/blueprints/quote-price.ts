import { Decimal } from "decimal.js";
import { compact, maxBy, uniq } from "es-toolkit";
import type { Term } from "@/lib/clouds/machine";
import type { Catalog, Quote } from "@/lib/clouds/types";
import { ifRefused, isAppError } from "@/lib/platform/errors";
import type { JsonObject } from "@/lib/platform/json";
import { type Money, totalIn } from "@/lib/platform/money";
import {
  type Amounts,
  hasUnknownLines,
  HOURS_PER_MONTH,
  type Price,
  type PriceItem,
  type PriceLine,
} from "./price";

const HOURS_IN: Record<Term["unit"], number> = {
  Week: 168,
  Month: HOURS_PER_MONTH,
  Year: 12 * HOURS_PER_MONTH,
};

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

/** Gives the monthly difference, if both prices are wholly known and in one currency. */
export function monthlyChange(before: Price, after: Price): Money | undefined {
  const [currency, ...others] = new Set([...before.totals, ...after.totals].map((total) => total.currency));
  if (!currency || others.length > 0 || hasUnknownLines(before) || hasUnknownLines(after)) return undefined;
  const amount = new Decimal(after.totals[0]?.monthly ?? 0).minus(before.totals[0]?.monthly ?? 0);
  return { amount: amount.toFixed(), currency };
}
