import { omitBy } from "es-toolkit";
import type * as z from "zod";
import { priceOfEdit } from "@/lib/blueprints/edit-price";
import type { Price } from "@/lib/blueprints/price";
import type { ReadinessCheck } from "@/lib/clouds/readiness";
import type { Context } from "@/lib/context";
import { isAppError } from "@/lib/errors";
import type { Finding } from "@/lib/guardrails/findings";
import { parseInput } from "@/lib/input";
import type { JsonObject } from "@/lib/json";
import { rootOf } from "@/lib/spec/issues";
import type { AccountVerdict } from "./account-checks";
import { openProposal, Proposal } from "./proposal";
import { unreadyFor } from "./unready";

export type AssessRequest = z.input<typeof Proposal>;

export interface Assessment extends AccountVerdict {
  price: Price;
  findings: Finding[];
  /** Values for fields that are still empty. The price and issues already assume them. */
  suggested: JsonObject;
  capacity: Record<string, number | undefined>;
  /** What the account lacks for this spec. */
  unready: ReadinessCheck[];
}

/** The checks report an account that does not answer. */
function nothingIfRefused(error: unknown): Record<string, never> {
  if (!isAppError(error)) throw error;
  return {};
}

/** What only the account can say about a spec in the making. It stores nothing. */
export async function assess(ctx: Context, raw: unknown): Promise<Assessment> {
  const { blueprint, catalog, spec, running, check, guard } = await openProposal(
    ctx,
    parseInput(Proposal, raw),
  );
  const proposed = await blueprint
    .suggest(blueprint.read(spec, running).values, catalog)
    .catch(nothingIfRefused);
  // A value that was typed stays, even a wrong one.
  const suggested = omitBy(proposed, (_value, name) => spec[name] !== undefined);
  const reading = blueprint.read({ ...spec, ...suggested }, running);
  const [verdict, price, capacity, unready] = await Promise.all([
    check(reading),
    priceOfEdit(blueprint, running, reading.values, catalog),
    blueprint.capacity(reading.values, catalog).catch(nothingIfRefused),
    unreadyFor(blueprint, running, reading.values, catalog),
  ]);
  // A list with one unfinished row is left out whole, and the price must not look the lower for it.
  const unfinished = reading.issues.some(
    ({ path }) => path.includes(".") && reading.values[rootOf(path)] === undefined,
  );
  return {
    ...verdict,
    findings: await guard({ spec: reading.values, price }),
    price: unfinished ? { ...price, lines: [...price.lines, { label: "unfinished" }] } : price,
    suggested,
    capacity,
    unready,
  };
}
