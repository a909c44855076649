import * as z from "zod";
import { CLOUD_PROFILES } from "@/lib/clouds/credentials";
import type { ReadinessCheck } from "@/lib/clouds/readiness";
import { Region } from "@/lib/clouds/region";
import type { Context } from "@/lib/context";
import { parseInput } from "@/lib/input";
import { authorize } from "@/lib/teams/roles";
import { accessTo, teamAccount } from "./access";

export const ReadinessRequest = z.object({ accountId: z.string(), region: Region.optional() });

/** Asks the cloud anew each time: whoever calls this has often just put something right. */
export async function checkReadiness(ctx: Context, raw: unknown): Promise<ReadinessCheck[]> {
  authorize(ctx.actor, "read");
  const { accountId, region } = parseInput(ReadinessRequest, raw);
  const account = await teamAccount(ctx.db, ctx.actor.teamId, accountId);
  const where = region ?? CLOUD_PROFILES[account.cloud].defaultRegion(account.details);
  return ctx.clouds.catalog(accessTo(ctx.vault, account), where, { freshStock: true }).readiness();
}
