import { eq } from "drizzle-orm";
import * as z from "zod";
import { MARKET_SHOCKS } from "@/lib/clouds/types";
import { startSimulation } from "@/lib/identity/accounts/sandbox-account";
import { operation } from "@/lib/identity/core/operation";
import { accounts } from "@/lib/identity/tables";
import { queueCollections } from "../collection/schedule";

export const shockSandboxMarket = operation({
  route: "POST /accounts/{accountId}/shocks",
  summary: "Move a Sandbox spot market",
  permission: "operate",
  input: z.object({
    accountId: z.string(),
    instanceType: z.string().min(1).max(128),
    shock: z.enum(MARKET_SHOCKS),
  }),
  async run(ctx, { accountId, instanceType, shock }): Promise<void> {
    const { credentials } = await startSimulation(ctx, accountId, { instanceType, shock });
    await ctx.clouds.sandbox.shock(credentials, instanceType, shock);
    await queueCollections(ctx, eq(accounts.id, accountId));
  },
});
