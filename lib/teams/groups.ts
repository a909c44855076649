import { and, eq, inArray } from "drizzle-orm";
import { uniq } from "es-toolkit";
import * as z from "zod";
import { audit } from "@/lib/audit/audit";
import type { Context, Services } from "@/lib/context";
import type { Db } from "@/lib/db/connection";
import { groupMappings, members, SSO_PROVIDERS, type SsoProvider } from "@/lib/db/schema";
import { found } from "@/lib/errors";
import { parseId, parseInput, TypedText } from "@/lib/input";
import { ROLES } from "@/lib/role-names";
import { isLastAdmin, setMembership } from "./members";
import { type Actor, authorize } from "./roles";

export const MappingRequest = z.object({
  provider: z.enum(SSO_PROVIDERS),
  name: TypedText.toLowerCase().min(1, "required").max(256),
  role: z.enum(ROLES),
});

export type GroupMapping = z.infer<typeof MappingRequest> & { id: string };

export async function listGroupMappings({ db, actor }: Context): Promise<GroupMapping[]> {
  authorize(actor, "manageTeam");
  const { id, provider, name, role } = groupMappings;
  return db
    .select({ id, provider, name, role })
    .from(groupMappings)
    .where(eq(groupMappings.teamId, actor.teamId))
    .orderBy(name);
}

export async function saveGroupMapping({ db, actor }: Context, raw: unknown): Promise<{ id: string }> {
  authorize(actor, "manageTeam");
  const mapping = parseInput(MappingRequest, raw);
  return db.transaction(async (tx) => {
    const [saved] = await tx
      .insert(groupMappings)
      .values({ ...mapping, teamId: actor.teamId })
      .onConflictDoUpdate({
        target: [groupMappings.teamId, groupMappings.provider, groupMappings.name],
        set: mapping,
      })
      .returning({ id: groupMappings.id });
    await audit(tx, actor, "group.save", found(saved).id, mapping);
    return found(saved);
  });
}

export async function removeGroupMapping({ db, actor }: Context, id: unknown): Promise<void> {
  authorize(actor, "manageTeam");
  await db.transaction(async (tx) => {
    const [gone] = await tx
      .delete(groupMappings)
      .where(and(eq(groupMappings.id, parseId(id)), eq(groupMappings.teamId, actor.teamId)))
      .returning();
    await audit(tx, actor, "group.remove", found(gone).id, { name: gone?.name });
  });
}

/** Makes the memberships that a provider gave match the person's groups. Those set by hand stay, and so does a last admin. */
export async function followGroups(
  { signals }: Services,
  tx: Db,
  by: Pick<Actor, "userId" | "address">,
  provider: SsoProvider,
  groups: string[],
): Promise<void> {
  const { userId } = by;
  const names = groups.map((group) => group.normalize("NFKC").toLowerCase());
  const mapped = await tx
    .select()
    .from(groupMappings)
    .where(and(eq(groupMappings.provider, provider), inArray(groupMappings.name, names)));
  const present = await tx.select().from(members).where(eq(members.userId, userId));
  for (const teamId of uniq([...mapped, ...present].map((row) => row.teamId)).sort()) {
    const member = present.find((row) => row.teamId === teamId);
    const role = ROLES.findLast((one) => mapped.some((row) => row.teamId === teamId && row.role === one));
    if (
      member &&
      (member.provider !== provider || member.role === role || (await isLastAdmin(tx, teamId, userId)))
    )
      continue;
    await setMembership(tx, { ...by, teamId }, userId, role, provider);
  }
  await signals.send(tx, `access:${userId}`);
}
