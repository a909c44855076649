import { eq } from "drizzle-orm";
import * as z from "zod";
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
  name: string,
  adminId: string,
  address?: string,
): Promise<Actor> {
  const admin: Actor = { teamId: crypto.randomUUID(), userId: adminId, role: "admin", address };
  await services.db.insert(teams).values({ id: admin.teamId, name });
  await services.db.insert(members).values(admin);
  await audit(services.db, admin, "team.create", admin.teamId, { name });
  await addSandboxAccounts({ ...services, actor: admin });
  return admin;
}

export const addTeam = operation({
  permission: "manageTeam",
  input: TeamRequest,
  atomic: true,
  async run(ctx, { name }): Promise<{ teamId: string }> {
    const { actor } = ctx;
    authorize(actor, "self");
    const { teamId } = await createTeam(ctx, name, actor.userId, actor.address);
    return { teamId };
  },
});

export const renameTeam = operation({
  route: "PATCH /team",
  summary: "Rename the team",
  permission: "manageTeam",
  input: TeamRequest,
  atomic: true,
  async run({ db, actor }, { name }): Promise<void> {
    await db.update(teams).set({ name }).where(eq(teams.id, actor.teamId));
    await audit(db, actor, "team.rename", actor.teamId, { name });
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
