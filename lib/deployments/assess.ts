import type * as z from "zod";
import { quotePrice, type Price } from "@/lib/blueprints/price";
import type { Context } from "@/lib/context";
import { isAppError } from "@/lib/errors";
import { parseInput } from "@/lib/input";
import type { JsonObject } from "@/lib/json";
import type { AccountVerdict } from "./account-checks";
import { openProposal, Proposal } from "./proposal";

export type AssessRequest = z.input<typeof Proposal>;

export interface Assessment extends AccountVerdict {
  price: Price;
  /** Values for fields that are still empty. The price and issues already assume them. */
  suggested: JsonObject;
}

/** What only the account can say about a spec in the making. It stores nothing. */
export async function assess(ctx: Context, raw: unknown): Promise<Assessment> {
  const proposal = parseInput(Proposal, raw);
  const { blueprint, catalog, check } = await openProposal(ctx, proposal);
  const suggested = await blueprint.suggest(blueprint.read(proposal.spec).values, catalog).catch((error) => {
    // The checks below report an account that does not answer.
    if (!isAppError(error)) throw error;
    return {};
  });
  const reading = blueprint.read({ ...proposal.spec, ...suggested });
  const [verdict, price] = await Promise.all([
    check(reading),
    quotePrice(blueprint.price(reading.values), catalog),
  ]);
  return { ...verdict, price, suggested };
}
