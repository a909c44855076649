import { eq } from "drizzle-orm";
import * as z from "zod";
import { addSandboxAccounts } from "@/lib/accounts/sandbox-account";
import { audit } from "@/lib/audit/audit";
import type { Context, Services } from "@/lib/context";
import type { Db } from "@/lib/db/connection";
import { members, signIns, teams } from "@/lib/db/schema";
import { found } from "@/lib/errors";
import { DisplayName, parseId, parseInput } from "@/lib/input";
import { roleOf } from "./members";
import { type Actor, authorize } from "./roles";

export const TeamRequest = z.object({ name: DisplayName });

/** A team starts with one admin and a Sandbox account for each cloud. */
export async function createTeam(
  services: Services,
  tx: Db,
  name: string,
  adminId: string,
  address?: string,
): Promise<Actor> {
  const admin: Actor = { teamId: crypto.randomUUID(), userId: adminId, role: "admin", address };
  await tx.insert(teams).values({ id: admin.teamId, name });
  await tx.insert(members).values(admin);
  await audit(tx, admin, "team.create", admin.teamId, { name });
  await addSandboxAccounts({ ...services, actor: admin }, tx);
  return admin;
}

export async function addTeam(ctx: Context, raw: unknown): Promise<{ teamId: string }> {
  const { actor } = ctx;
  authorize(actor, "self");
  authorize(actor, "manageTeam");
  const { name } = parseInput(TeamRequest, raw);
  const { teamId } = await ctx.db.transaction((tx) => createTeam(ctx, tx, name, actor.userId, actor.address));
  return { teamId };
}

export async function renameTeam({ db, actor }: Context, raw: unknown): Promise<void> {
  authorize(actor, "manageTeam");
  const { name } = parseInput(TeamRequest, raw);
  await db.transaction(async (tx) => {
    await tx.update(teams).set({ name }).where(eq(teams.id, actor.teamId));
    await audit(tx, actor, "team.rename", actor.teamId, { name });
  });
}

export async function switchTeam({ db, actor }: Context, id: unknown): Promise<void> {
  authorize(actor, "self");
  const teamId = parseId(id);
  found(await roleOf(db, teamId, actor.userId));
  await db
    .update(signIns)
    .set({ teamId })
    .where(eq(signIns.id, found(actor.signInId)));
}
