import * as z from "zod";
import type { ReadinessCheck } from "@/lib/clouds/readiness";
import { Region } from "@/lib/clouds/region";
import { CLOUD_PROFILES } from "@/lib/clouds/registry";
import { operation } from "../core/operation";
import { accessTo, teamAccount } from "./access";

export const ReadinessRequest = z.object({ accountId: z.string(), region: Region.optional() });

/** Asks the cloud anew each time: whoever calls this has often just put something right. */
export const checkReadiness = operation({
  query: "readiness",
  permission: "read",
  input: ReadinessRequest,
  async run(ctx, { accountId, region }): Promise<ReadinessCheck[]> {
    const account = await teamAccount(ctx.db, ctx.actor.teamId, accountId);
    const where = region ?? CLOUD_PROFILES[account.cloud].defaultRegion(account.details);
    return ctx.clouds.catalog(accessTo(ctx.vault, account), where, { freshStock: true }).readiness();
  },
});
