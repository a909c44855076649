import { groupBy, isEqual, sumBy } from "es-toolkit";
import type { Catalog } from "@/lib/clouds/types";
import type { JsonObject } from "@/lib/platform/json";
import type { Blueprint } from "./blueprint";
import { hasUnknownLines, type Price, type PriceItem } from "./price";
import { priceOf } from "./quote-price";

const keyOf = ({ label, name }: PriceItem): string => JSON.stringify([label, name]);
const countOf = (items: PriceItem[]): number => sumBy(items, ({ quantity = 0 }) => quantity);

/** Keeps the first `count` machines of these lines. */
function firstMachines(count: number, items: PriceItem[]): PriceItem[] {
  return items.map((item, index) => ({
    ...item,
    quantity: Math.min(item.quantity ?? 0, Math.max(0, count - countOf(items.slice(0, index)))),
  }));
}

/** Running machines stay as they are, so only those that the edit adds are priced as the new kind. */
function whileOldNodesRun(before: PriceItem[], after: PriceItem[]): PriceItem[] {
  const earlier = groupBy(before, keyOf);
  return Object.entries(groupBy(after, keyOf)).flatMap(([key, wanted]) => {
    if (wanted.some(({ quantity }) => quantity === undefined)) return wanted;
    const kept = firstMachines(countOf(wanted), earlier[key] ?? []);
    return [...kept, ...firstMachines(countOf(wanted) - countOf(kept), wanted.toReversed())];
  });
}

/** A longer term buys only the difference. Machines that the edit adds are already in the price's lines. */
function termExtensions(before: PriceItem[], after: PriceItem[]): PriceItem[] {
  return after.flatMap(({ machine, alternatives: _others, ...item }) => {
    const earlier = before.find((one) => keyOf(one) === keyOf(item));
    if (!machine?.term || !earlier) return [];
    const count = machine.term.count - (earlier.machine?.term?.count ?? 0);
    const quantity = Math.min(item.quantity ?? 0, earlier.quantity ?? 0);
    return count > 0
      ? [{ ...item, quantity, machine: { ...machine, term: { ...machine.term, count } } }]
      : [];
  });
}

/** Prices a spec, and adds what the edit from the running spec costs. */
export async function priceOfEdit(
  blueprint: Blueprint,
  running: JsonObject | undefined,
  spec: JsonObject,
  catalog: Catalog,
): Promise<Price> {
  const price = await priceOf(blueprint, spec, catalog);
  const changes = running ? blueprint.edits(running, spec).map(({ change }) => change) : [];
  if (!running || !changes.some((change) => change === "newNodes" || change === "term")) return price;

  const quoted = (pick: typeof termExtensions): Promise<Price> => {
    const items = async (): Promise<PriceItem[]> =>
      pick(await blueprint.price(running, catalog), await blueprint.price(spec, catalog));
    return priceOf({ price: items }, spec, catalog);
  };
  const atFirst = changes.includes("newNodes") ? await quoted(whileOldNodesRun) : undefined;
  const differs = atFirst && !hasUnknownLines(atFirst) && !isEqual(atFirst.totals, price.totals);
  return {
    ...price,
    atFirst: differs ? atFirst.totals : undefined,
    purchases: changes.includes("term") ? (await quoted(termExtensions)).lines : undefined,
  };
}
