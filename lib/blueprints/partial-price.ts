import { Decimal } from "decimal.js";
import { countBy, difference, intersection, mapValues, omit } from "es-toolkit";
import type { ResourceName } from "@/lib/engine/types";
import type { Blueprint } from "./blueprint";
import { type Amounts, KEPT_STORAGE, type Price, type PriceLine } from "./price";
import { priceOfLines } from "./quote-price";

// These functions price a deployment that has only some of what its spec asks for.

function partOf(line: PriceLine, resources: string[]): PriceLine {
  const share = (value: Decimal.Value): Decimal =>
    new Decimal(value).times(resources.length).div(line.resources?.length ?? 1);
  const scaled = (amounts: Amounts | undefined): Amounts | undefined =>
    amounts && {
      ...amounts,
      ...mapValues(omit(amounts, ["currency"]), (amount) => share(amount).toDecimalPlaces(6).toFixed()),
    };
  return {
    ...line,
    resources,
    quantity: line.quantity && share(line.quantity).toNumber(),
    amounts: scaled(line.amounts),
    atMost: scaled(line.atMost),
  };
}

/**
 * Prices each named resource at the first price that has it. A resource that exists beside its replacement
 * is named twice, and also counts in the next price. Lines that name no resource come from the first
 * `sharedCount` prices.
 */
export function priceOfResources(names: string[], prices: Price[], sharedCount = 1): Price {
  let unpriced = names;
  const lines = prices.flatMap((price, index) => {
    const open = unpriced;
    const named = price.lines.flatMap(({ resources = [] }) => resources);
    unpriced = open.filter((name, at) => !named.includes(name) || open.indexOf(name) !== at);
    return price.lines.flatMap((line) => {
      if (!line.resources) return index < sharedCount ? [line] : [];
      const present = intersection(line.resources, open);
      return present.length > 0 ? [partOf(line, present)] : [];
    });
  });
  return priceOfLines(lines, prices[0]?.quotedAt);
}

/** Prices existing resources by the prices of the specs that created them, oldest first. */
export function priceOfExisting(
  { resourceTypes }: Pick<Blueprint, "resourceTypes">,
  resources: ResourceName[],
  prices: Price[],
): Price {
  const named = prices.flatMap(({ lines }) => lines.flatMap(({ resources = [] }) => resources));
  const compute = resources
    .filter(({ type }) => resourceTypes[type]?.category === "compute")
    .map(({ name }) => name);
  const sharedCount = Math.max(
    Number(compute.length > 0),
    ...Object.values(countBy(difference(compute, named), String)),
  );
  const price = priceOfResources(
    resources.map(({ name }) => name),
    prices,
    sharedCount,
  );
  const byUsage =
    sharedCount === 0 &&
    resources.some(({ name, type }) => resourceTypes[type]?.holdsData && !named.includes(name));
  return byUsage ? { ...price, lines: [...price.lines, ...KEPT_STORAGE.lines] } : price;
}

/** The cloud does not release a subscription, so removing one saves nothing. */
export function withSubscriptionsOf(before: Price, after: Price): Price {
  const subscriptions = before.lines.filter(({ term }) => term).map((line) => omit(line, ["atMost"]));
  return priceOfLines([...subscriptions, ...after.lines], before.quotedAt);
}

/** Takes stopped machines out of a price. Their disks are still billed. */
export function withoutStopped(price: Price, names: string[]): Price {
  const lines = price.lines.map((line) => {
    const stopped = line.kind ? [] : intersection(line.resources ?? [], names);
    return stopped.length > 0
      ? { ...partOf(line, difference(line.resources ?? [], stopped)), stopped: stopped.length }
      : line;
  });
  return priceOfLines(lines, price.quotedAt);
}

/** Lists the machines that `withoutStopped` took out of a price. */
export function stoppedIn(price: Price | null, whileStopped: Price | null): string[] | undefined {
  const machinesIn = ({ lines }: Price): string[] =>
    lines.flatMap(({ kind, resources = [] }) => (kind ? [] : resources));
  return price && whileStopped ? difference(machinesIn(price), machinesIn(whileStopped)) : undefined;
}
