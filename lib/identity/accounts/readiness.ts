import * as z from "zod";
import { fixParams, type ReadinessCheck } from "@/lib/clouds/readiness";
import { Region } from "@/lib/clouds/region";
import { CLOUD_PROFILES } from "@/lib/clouds/registry";
import { operation } from "../core/operation";
import { translatorFor } from "../core/translator";
import { teamAccount } from "./access";
import { catalogFor } from "./catalog";

/** This bypasses the cache, because the caller has often just fixed something. */
export const checkReadiness = operation({
  route: "GET /accounts/{accountId}/readiness",
  summary: "Check what the cloud needs of an account before a run",
  permission: "read",
  input: z.object({ accountId: z.string(), region: Region.optional() }),
  async run(ctx, { accountId, region }): Promise<(ReadinessCheck & { fix: string })[]> {
    const account = await teamAccount(ctx.db, ctx.actor.teamId, accountId);
    const where = region ?? CLOUD_PROFILES[account.cloud].defaultRegion(account.details);
    const catalog = catalogFor(ctx, account, where, { freshStock: true });
    const t = await translatorFor("en");
    return (await catalog.readiness()).map((check) => ({
      ...check,
      fix: check.ok ? "" : `${t(`readiness.fixes.${check.remedy}`, fixParams(check))} ${check.link}`,
    }));
  },
});
