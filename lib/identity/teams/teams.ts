import { eq } from "drizzle-orm";
import * as z from "zod";
import type { Db } from "@/lib/platform/db/connection";
import { found } from "@/lib/platform/errors";
import { DisplayName, parseId } from "@/lib/platform/input";
import { addSandboxAccounts } from "../accounts/sandbox-account";
import { audit } from "../audit/audit";
import type { Services } from "../core/context";
import { Id, operation } from "../core/operation";
import { type Actor, authorize } from "../core/roles";
import { members, signIns, teams } from "../tables";
import { roleOf } from "./members";

const TeamRequest = z.object({ name: DisplayName });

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

export const addTeam = operation({
  permission: "manageTeam",
  input: TeamRequest,
  async run(ctx, { name }): Promise<{ teamId: string }> {
    const { actor } = ctx;
    authorize(actor, "self");
    const { teamId } = await ctx.db.transaction((tx) =>
      createTeam(ctx, tx, name, actor.userId, actor.address),
    );
    return { teamId };
  },
});

export const renameTeam = operation({
  route: "PATCH /team",
  summary: "Rename the team",
  permission: "manageTeam",
  input: TeamRequest,
  async run({ db, actor }, { name }): Promise<void> {
    await db.transaction(async (tx) => {
      await tx.update(teams).set({ name }).where(eq(teams.id, actor.teamId));
      await audit(tx, actor, "team.rename", actor.teamId, { name });
    });
  },
});

export const switchTeam = operation({
  permission: "self",
  input: Id,
  async run({ db, actor }, id): Promise<void> {
    const teamId = parseId(id);
    found(await roleOf(db, teamId, actor.userId));
    await db
      .update(signIns)
      .set({ teamId })
      .where(eq(signIns.id, found(actor.signInId)));
  },
});
