import { eq } from "drizzle-orm";
import * as z from "zod";
import { audit } from "@/lib/audit/audit";
import { type Access, CLOUD_IDS, type CloudId, MARKET_SHOCKS, SANDBOX_FAULTS } from "@/lib/clouds/types";
import { queueCollections } from "@/lib/collection/schedule";
import type { Context } from "@/lib/context";
import type { Db } from "@/lib/db/connection";
import { accounts } from "@/lib/db/schema";
import { AppError } from "@/lib/errors";
import { parseInput } from "@/lib/input";
import type { JsonObject } from "@/lib/json";
import { authorize } from "@/lib/teams/roles";
import { accessTo, teamAccount } from "./access";
import { insertAccount } from "./store";

export const FaultRequest = z.object({ accountId: z.string(), fault: z.enum(SANDBOX_FAULTS).optional() });

export const ShockRequest = z.object({
  accountId: z.string(),
  instanceType: z.string().min(1).max(128),
  shock: z.enum(MARKET_SHOCKS),
});

const SANDBOX_NAMES: Record<CloudId, string> = {
  alibaba: "Sandbox",
  spot: "Sandbox (Spot)",
  volcengine: "Sandbox (Volcengine)",
};

export async function addSandboxAccounts(ctx: Context, tx: Db, names = SANDBOX_NAMES): Promise<string[]> {
  authorize(ctx.actor, "manageAccounts");
  const ids = [];
  for (const cloud of CLOUD_IDS) {
    const access: Access = { cloud, sandbox: true, credentials: ctx.clouds.sandbox.issueCredentials(cloud) };
    ids.push(await insertAccount(ctx, tx, names[cloud], access, await ctx.clouds.identify(access)));
  }
  return ids;
}

async function sandboxCredentials(
  ctx: Context,
  accountId: unknown,
  details: JsonObject,
): Promise<JsonObject> {
  const account = await teamAccount(ctx.db, ctx.actor.teamId, accountId);
  if (!account.sandbox) throw new AppError("notFound");
  await audit(ctx.db, ctx.actor, "account.fault", account.id, details);
  return accessTo(ctx.vault, account).credentials;
}

/** Makes the Sandbox fail once, so that people can see what a failure looks like. */
export async function setSandboxFault(ctx: Context, raw: unknown): Promise<void> {
  authorize(ctx.actor, "deploy");
  const { accountId, fault } = parseInput(FaultRequest, raw);
  const account = await teamAccount(ctx.db, ctx.actor.teamId, accountId);
  await ctx.clouds.sandbox.setFault(await sandboxCredentials(ctx, accountId, { fault }), fault);
  ctx.clouds.forget(accessTo(ctx.vault, account));
}

/** Changes resources behind Slipway's back, so that people can see what drift looks like. */
export async function meddleInSandbox(ctx: Context, accountId: unknown): Promise<void> {
  authorize(ctx.actor, "deploy");
  await ctx.clouds.sandbox.meddle(await sandboxCredentials(ctx, accountId, { meddle: true }));
}

export async function shockSandboxMarket(ctx: Context, raw: unknown): Promise<void> {
  authorize(ctx.actor, "deploy");
  const { accountId, instanceType, shock } = parseInput(ShockRequest, raw);
  await ctx.clouds.sandbox.shock(
    await sandboxCredentials(ctx, accountId, { instanceType, shock }),
    instanceType,
    shock,
  );
  await queueCollections(ctx, eq(accounts.id, accountId));
}
