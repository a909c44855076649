import { and, eq, exists, inArray, type SQL } from "drizzle-orm";
import { uniq } from "es-toolkit";
import * as z from "zod";
import type { Db } from "@/lib/platform/db/connection";
import { rowsWhere, rowWhere, upsert } from "@/lib/platform/db/rows";
import { AppError, found } from "@/lib/platform/errors";
import { parseId } from "@/lib/platform/input";
import { audit, type AuditActor } from "../audit/audit";
import { NoInput, operation } from "../core/operation";
import { type Role, ROLES, type SsoProvider } from "../core/role-names";
import { invitations, members, serviceAccounts, signIns, teams, tokens, users } from "../tables";

export interface MemberView extends Pick<typeof users.$inferSelect, "id" | "name" | "email"> {
  role: Role;
  /** This is set if a provider's group gave the membership. */
  provider: SsoProvider | null;
}

export function membership(teamId: string, userId: string): SQL | undefined {
  return and(eq(members.teamId, teamId), eq(members.userId, userId));
}

export function membersWhere(db: Db, filter: SQL | undefined): Promise<MemberView[]> {
  const { id, name, email } = users;
  return db
    .select({ id, name, email, role: members.role, provider: members.provider })
    .from(members)
    .innerJoin(users, eq(users.id, members.userId))
    .where(filter)
    .orderBy(users.name, users.email);
}

export async function teamMember(db: Db, teamId: string, userId: string): Promise<MemberView> {
  return found((await membersWhere(db, membership(teamId, parseId(userId))))[0]);
}

/** Resolves a list of people that is being saved. One who was on it and has left the team is dropped. A stranger is refused. */
export async function membersAmong(
  db: Db,
  teamId: string,
  userIds: string[],
  former: string[],
): Promise<MemberView[]> {
  const ids = uniq(userIds.map((id) => parseId(id).toLowerCase()));
  const people = await membersWhere(db, and(eq(members.teamId, teamId), inArray(members.userId, ids)));
  return ids.flatMap((id) => {
    const person = people.find((one) => one.id === id);
    return !person && former.includes(id) ? [] : [found(person)];
  });
}

/** A service account whose tokens have all been revoked has no role, so what it has set going stops. */
export async function serviceRoleOf(db: Db, teamId: string, userId: string): Promise<Role | undefined> {
  const own = and(eq(serviceAccounts.teamId, teamId), eq(serviceAccounts.userId, userId));
  const hasToken = exists(db.select({ id: tokens.id }).from(tokens).where(eq(tokens.userId, userId)));
  return (await rowWhere(db, serviceAccounts, own, hasToken))?.role;
}

/** Gives the role of a member or of a service account. */
export async function roleOf(db: Db, teamId: string, userId: string): Promise<Role | undefined> {
  const member = await rowWhere(db, members, membership(teamId, userId));
  return member ? member.role : serviceRoleOf(db, teamId, userId);
}

export async function nameOfUser(db: Db, userId: string): Promise<string> {
  return found(await rowWhere(db, users, eq(users.id, userId))).name;
}

export const listMembers = operation({
  route: "GET /members",
  summary: "List members",
  permission: "read",
  input: NoInput,
  async run({ db, actor }): Promise<MemberView[]> {
    return membersWhere(db, eq(members.teamId, actor.teamId));
  },
});

export async function lockTeam(tx: Db, teamId: string): Promise<void> {
  await tx.select().from(teams).where(eq(teams.id, teamId)).for("no key update");
}

/** This locks the team, so that two admins cannot both leave, each counting on the other to stay. */
export async function isLastAdmin(tx: Db, teamId: string, userId: string): Promise<boolean> {
  await lockTeam(tx, teamId);
  const admins = await rowsWhere(tx, members, eq(members.teamId, teamId), eq(members.role, "admin"));
  return admins.length === 1 && admins[0]?.userId === userId;
}

/** Gives or changes a membership, or ends it if there is no role. Invitations and tokens that depended on it end too. */
export async function setMembership(
  tx: Db,
  by: AuditActor,
  userId: string,
  role: Role | undefined,
  { provider = null, invited }: { provider?: SsoProvider | null; invited?: boolean } = {},
): Promise<void> {
  const { teamId } = by;
  if (role !== "admin") {
    if (await isLastAdmin(tx, teamId, userId)) throw new AppError("lastAdmin");
    await tx
      .delete(invitations)
      .where(and(eq(invitations.teamId, teamId), eq(invitations.createdBy, userId)));
  }
  if (role) {
    await upsert(tx, members, [{ teamId, userId, role, provider }]);
  } else {
    await tx.delete(members).where(membership(teamId, userId));
    await tx.delete(tokens).where(and(eq(tokens.teamId, teamId), eq(tokens.userId, userId)));
    if (!(await tx.$count(members, eq(members.userId, userId))))
      await tx.delete(signIns).where(eq(signIns.userId, userId));
  }
  const action = invited ? "invitation.accept" : role ? "member.role" : "member.remove";
  await audit(tx, by, action, userId, { role, provider });
}

export const changeRole = operation({
  route: "PATCH /members/{userId}",
  summary: "Change a member's role",
  permission: "manageTeam",
  input: z.object({ userId: z.string(), role: z.enum(ROLES) }),
  atomic: true,
  async run({ db, actor }, { userId, role }): Promise<void> {
    await setMembership(db, actor, (await teamMember(db, actor.teamId, userId)).id, role);
  },
});
