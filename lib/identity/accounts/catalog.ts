import { omit } from "es-toolkit";
import * as z from "zod";
import { Region } from "@/lib/clouds/region";
import type { Catalog, Option, Quote } from "@/lib/clouds/types";
import { ifRefused } from "@/lib/platform/errors";
import type { Context, Services } from "../core/context";
import { operation } from "../core/operation";
import type { Account } from "../tables";
import { accessTo, teamAccount } from "./access";
import { withKnownPrices } from "./known-prices";

const Where = z.object({ accountId: z.string(), region: Region });
const Word = z.string().max(512);

export function catalogFor(
  services: Services,
  account: Account,
  region: string,
  options?: { freshStock: boolean },
): Catalog {
  const catalog = services.clouds.catalog(accessTo(services.vault, account), region, options);
  return withKnownPrices(services, account, catalog);
}

/** Opens the catalog for anything that names an account and a region, such as a deployment. */
export async function openCatalog(
  ctx: Context,
  { accountId, region }: z.infer<typeof Where>,
): Promise<Catalog> {
  return catalogFor(ctx, await teamAccount(ctx.db, ctx.actor.teamId, accountId), region);
}

/** A machine's address is told only to those who may use its deployment. */
function withoutAddresses({ facts, ...option }: Option): Option {
  if (!facts) return option;
  const label = facts.attachedTo && option.label === facts.publicIp ? undefined : option.label;
  return { ...option, label, facts: omit(facts, ["publicIp", "privateIp"]) };
}

export const listOptions = operation({
  route: "GET /accounts/{accountId}/catalog/{list}",
  summary: "List what an account offers, such as regions, zones or keyPairs",
  permission: "read",
  input: Where.extend({ list: Word, params: z.record(Word, Word).optional() }),
  async run(ctx, request): Promise<Option[]> {
    return (await (await openCatalog(ctx, request)).list(request)).map(withoutAddresses);
  },
});

/** Gives hourly prices for one page of the instance type table. A type that the cloud will not quote is left out. */
export const quoteInstanceTypes = operation({
  route: "POST /accounts/{accountId}/quotes",
  summary: "Quote instance types",
  permission: "read",
  input: Where.extend({
    machines: z.array(z.object({ instanceType: Word, zoneId: Word })).max(20),
    spot: z.boolean(),
  }),
  async run(ctx, { machines, spot, ...where }): Promise<Record<string, Quote | undefined>> {
    const catalog = await openCatalog(ctx, where);
    const quotes = machines.map(async ({ instanceType, zoneId }) => {
      const quote = await catalog.quote({ instanceType, zoneId, spot }).catch(ifRefused(() => undefined));
      return [instanceType, quote] as const;
    });
    return Object.fromEntries(await Promise.all(quotes));
  },
});
