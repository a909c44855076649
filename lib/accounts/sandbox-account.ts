import * as z from "zod";
import { audit } from "@/lib/audit/audit";
import { CLOUD_IDS, SANDBOX_FAULTS, type Access, type CloudId } from "@/lib/clouds/types";
import type { Context } from "@/lib/context";
import type { Db } from "@/lib/db/connection";
import { AppError } from "@/lib/errors";
import { parseInput } from "@/lib/input";
import { authorize } from "@/lib/teams/roles";
import { accessTo, teamAccount } from "./access";
import { insertAccount } from "./store";

const FaultRequest = z.object({ accountId: z.string(), fault: z.enum(SANDBOX_FAULTS).optional() });

const SANDBOX_NAMES: Record<CloudId, string> = {
  alibaba: "Sandbox",
  spot: "Sandbox (Spot)",
  volcengine: "Sandbox (Volcengine)",
};

export async function addSandboxAccounts(ctx: Context, tx: Db): Promise<void> {
  authorize(ctx.actor, "manageAccounts");
  for (const cloud of CLOUD_IDS) {
    const access: Access = { cloud, sandbox: true, credentials: ctx.clouds.sandbox.issueCredentials(cloud) };
    await insertAccount(ctx, tx, SANDBOX_NAMES[cloud], access, await ctx.clouds.identify(access));
  }
}

/** Makes the Sandbox fail once, so that people can see what a failure looks like. */
export async function setSandboxFault(ctx: Context, raw: unknown): Promise<void> {
  authorize(ctx.actor, "deploy");
  const { accountId, fault } = parseInput(FaultRequest, raw);
  const account = await teamAccount(ctx.db, ctx.actor.teamId, accountId);
  if (!account.sandbox) throw new AppError("notFound");
  await audit(ctx.db, ctx.actor, "account.fault", account.id, { fault });
  ctx.clouds.sandbox.setFault(accessTo(ctx.vault, account).credentials, fault);
}
