import { addSeconds } from "date-fns";
import { secondsInDay } from "date-fns/constants";
import { and, eq, inArray } from "drizzle-orm";
import { uniq } from "es-toolkit";
import * as z from "zod";
import { deleteOwn, rowsWhere, rowWhere } from "@/lib/platform/db/rows";
import { found } from "@/lib/platform/errors";
import type { Db } from "@/lib/platform/db/connection";
import { TypedText } from "@/lib/platform/input";
import { audit } from "../audit/audit";
import type { Services } from "../core/context";
import { Id, NoInput, operation } from "../core/operation";
import { type Role, ROLES, SSO_PROVIDERS, type SsoProvider } from "../core/role-names";
import type { Actor } from "../core/roles";
import { groupMappings, members } from "../tables";
import { isLastAdmin, membership, serviceRoleOf, setMembership } from "./members";

/** A provider reports groups only at a sign-in, so they are trusted for only this long. */
export const GROUP_TRUST_SECONDS = secondsInDay;

/** A lapsed membership gives no access until the person signs in through the provider again. */
export function hasLapsed({
  provider,
  confirmedAt,
}: Pick<typeof members.$inferSelect, "provider" | "confirmedAt">): boolean {
  return provider !== null && addSeconds(confirmedAt, GROUP_TRUST_SECONDS) <= new Date();
}

/** Gives the person's role, unless it has lapsed. What they set up earlier, such as a schedule, uses `roleOf` and goes on. */
export async function confirmedRoleOf(db: Db, teamId: string, userId: string): Promise<Role | undefined> {
  const member = await rowWhere(db, members, membership(teamId, userId));
  if (!member) return serviceRoleOf(db, teamId, userId);
  return hasLapsed(member) ? undefined : member.role;
}

const MappingRequest = z.object({
  provider: z.enum(SSO_PROVIDERS),
  name: TypedText.toLowerCase().min(1, "required").max(256),
  role: z.enum(ROLES),
});

export type GroupMapping = z.infer<typeof MappingRequest> & { id: string };

export const listGroupMappings = operation({
  route: "GET /groups",
  summary: "List single sign-on groups",
  permission: "manageTeam",
  input: NoInput,
  async run({ db, actor }): Promise<GroupMapping[]> {
    const { id, provider, name, role } = groupMappings;
    return db
      .select({ id, provider, name, role })
      .from(groupMappings)
      .where(eq(groupMappings.teamId, actor.teamId))
      .orderBy(name);
  },
});

export const saveGroupMapping = operation({
  route: "PUT /groups",
  summary: "Give a group a role",
  permission: "manageTeam",
  input: MappingRequest,
  atomic: true,
  async run({ db, actor }, mapping): Promise<{ id: string }> {
    const [saved] = await db
      .insert(groupMappings)
      .values({ ...mapping, teamId: actor.teamId })
      .onConflictDoUpdate({
        target: [groupMappings.teamId, groupMappings.provider, groupMappings.name],
        set: mapping,
      })
      .returning({ id: groupMappings.id });
    await audit(db, actor, "group.save", found(saved).id, mapping);
    return found(saved);
  },
});

export const removeGroupMapping = operation({
  route: "DELETE /groups/{id}",
  summary: "Remove a group",
  permission: "manageTeam",
  input: Id,
  atomic: true,
  async run({ db, actor }, id): Promise<void> {
    const gone = await deleteOwn(db, groupMappings, actor.teamId, id);
    await audit(db, actor, "group.remove", gone.id, { name: gone.name });
  },
});

/** Makes the memberships that a provider gave match the person's groups. Those set by hand stay, and so does a last admin. */
export async function followGroups(
  { db, signals }: Services,
  by: Pick<Actor, "userId" | "address">,
  provider: SsoProvider,
  groups: string[],
): Promise<void> {
  const { userId } = by;
  const names = groups.map((group) => group.normalize("NFKC").toLowerCase());
  const mapped = await rowsWhere(
    db,
    groupMappings,
    eq(groupMappings.provider, provider),
    inArray(groupMappings.name, names),
  );
  const present = await rowsWhere(db, members, eq(members.userId, userId));
  for (const teamId of uniq([...mapped, ...present].map((row) => row.teamId)).sort()) {
    const member = present.find((row) => row.teamId === teamId);
    const role = ROLES.findLast((one) => mapped.some((row) => row.teamId === teamId && row.role === one));
    if (member && member.provider !== provider) continue;
    if (member?.role !== role) {
      if (!(await isLastAdmin(db, teamId, userId)))
        await setMembership(db, { ...by, teamId }, userId, role, { provider });
      // The last admin's role is left to lapse, unless no group could give the team another admin.
      else if (
        await db.$count(groupMappings, and(eq(groupMappings.teamId, teamId), eq(groupMappings.role, "admin")))
      )
        continue;
    }
    await db.update(members).set({ confirmedAt: new Date() }).where(membership(teamId, userId));
  }
  await signals.send(db, `access:${userId}`);
}
