import * as z from "zod";
import { CLOUD_IDS, CLOUD_PROFILES, type CloudId, DEFAULT_CLOUD } from "@/lib/clouds/registry";
import { type Access, SANDBOX_FAULTS } from "@/lib/clouds/types";
import { AppError } from "@/lib/platform/errors";
import type { JsonObject } from "@/lib/platform/json";
import { audit } from "../audit/audit";
import type { Context } from "../core/context";
import { Id, operation } from "../core/operation";
import { authorize } from "../core/roles";
import { accessTo, teamAccount } from "./access";
import { insertAccount } from "./store";

/** Most people try the default cloud, so its account has the short name. */
function sandboxName(cloud: CloudId): string {
  return cloud === DEFAULT_CLOUD ? "Sandbox" : `Sandbox (${CLOUD_PROFILES[cloud].title})`;
}

export async function addSandboxAccounts(ctx: Context, nameOf = sandboxName): Promise<string[]> {
  authorize(ctx.actor, "manageAccounts");
  const ids = [];
  for (const cloud of CLOUD_IDS) {
    const access: Access = { cloud, sandbox: true, credentials: ctx.clouds.sandbox.issueCredentials(cloud) };
    ids.push(await insertAccount(ctx, nameOf(cloud), access, await ctx.clouds.identify(access)));
  }
  return ids;
}

/** Opens a Sandbox account in order to simulate something in it, and audits that. */
export async function startSimulation(ctx: Context, accountId: string, details: JsonObject): Promise<Access> {
  const account = await teamAccount(ctx.db, ctx.actor.teamId, accountId);
  if (!account.sandbox) throw new AppError("notFound");
  await audit(ctx.db, ctx.actor, "account.fault", account.id, details);
  return accessTo(ctx.vault, account);
}

/** Makes the Sandbox fail once, so that people can see what a failure looks like. */
export const setSandboxFault = operation({
  route: "PUT /accounts/{accountId}/fault",
  summary: "Set the Sandbox's next fault",
  permission: "operate",
  input: z.object({ accountId: z.string(), fault: z.enum(SANDBOX_FAULTS).optional() }),
  async run(ctx, { accountId, fault }): Promise<void> {
    const access = await startSimulation(ctx, accountId, { fault });
    await ctx.clouds.sandbox.setFault(access.credentials, fault);
    ctx.clouds.forget(access);
  },
});

/** Changes resources behind Slipway's back, so that people can see what drift looks like. */
export const simulateDrift = operation({
  route: "POST /accounts/{accountId}/meddle",
  summary: "Change Sandbox resources behind Slipway's back",
  permission: "operate",
  input: Id,
  async run(ctx, accountId): Promise<void> {
    const { credentials } = await startSimulation(ctx, accountId, { meddle: true });
    await ctx.clouds.sandbox.renameResources(credentials);
  },
});
