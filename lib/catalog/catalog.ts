import * as z from "zod";
import { accessTo, teamAccount } from "@/lib/accounts/access";
import { Region } from "@/lib/clouds/region";
import type { Catalog, Option, Quote } from "@/lib/clouds/types";
import type { Context, Services } from "@/lib/context";
import type { Account } from "@/lib/db/schema";
import { isAppError } from "@/lib/errors";
import { parseInput } from "@/lib/input";
import { authorize } from "@/lib/teams/roles";

const Where = z.object({ accountId: z.string(), region: Region });
const Word = z.string().max(512);
export const ListRequest = Where.extend({ list: Word, params: z.record(Word, Word).optional() });
export const QuotesRequest = Where.extend({
  machines: z.array(z.object({ instanceType: Word, zoneId: Word })).max(20),
  spot: z.boolean(),
});

export type ListRequest = z.input<typeof ListRequest>;
export type QuotesRequest = z.input<typeof QuotesRequest>;

export function catalogFor({ clouds, vault }: Services, account: Account, region: string): Catalog {
  return clouds.catalog(accessTo(vault, account), region);
}

async function openCatalog(ctx: Context, { accountId, region }: z.infer<typeof Where>): Promise<Catalog> {
  authorize(ctx.actor, "read");
  return catalogFor(ctx, await teamAccount(ctx.db, ctx.actor.teamId, accountId), region);
}

export async function listOptions(ctx: Context, raw: unknown): Promise<Option[]> {
  const request = parseInput(ListRequest, raw);
  return (await openCatalog(ctx, request)).list(request);
}

/** Hourly prices for one page of the instance type table. A type that the cloud will not quote is left out. */
export async function quoteInstanceTypes(
  ctx: Context,
  raw: unknown,
): Promise<Record<string, Quote | undefined>> {
  const { machines, spot, ...where } = parseInput(QuotesRequest, raw);
  const catalog = await openCatalog(ctx, where);
  const quotes = machines.map(async ({ instanceType, zoneId }) => {
    const quote = await catalog.quote({ instanceType, zoneId, spot }).catch((error) => {
      if (!isAppError(error)) throw error;
      return undefined;
    });
    return [instanceType, quote] as const;
  });
  return Object.fromEntries(await Promise.all(quotes));
}
