import { addDays } from "date-fns";
import { and, eq, gt, sql, type SQL } from "drizzle-orm";
import * as z from "zod";
import { audit } from "@/lib/audit/audit";
import { digest, linkWithCode, newCode } from "@/lib/auth/codes";
import { Email } from "@/lib/auth/email";
import { hashPassword, NewPassword } from "@/lib/auth/passwords";
import type { Client } from "@/lib/auth/sign-ins";
import { isRightPassword } from "@/lib/auth/throttle";
import type { Context, Services } from "@/lib/context";
import type { Db } from "@/lib/db/connection";
import { invitations, members, teams, users } from "@/lib/db/schema";
import { AppError, found, invalid } from "@/lib/errors";
import { DisplayName, parseId, parseInput } from "@/lib/input";
import { type Role, ROLES } from "@/lib/role-names";
import { membersWhere, roleOf, setMembership } from "./members";
import { type Actor, authorize } from "./roles";

const VALID_DAYS = 7;

export const InviteRequest = z.object({ email: Email, role: z.enum(ROLES) });
const Code = z.string().trim().max(200);
const Acceptance = z.object({ code: Code, password: z.string().max(200).default("") });
const Newcomer = z.object({ name: DisplayName, password: NewPassword });

export interface InvitationView {
  id: string;
  email: string;
  role: Role;
  expiresAt: string;
}

export interface OpenedInvitation {
  teamName: string;
  email: string;
  role: Role;
  /** The address has an account already. */
  known: boolean;
}

/** Inviting an address again voids its earlier link. */
export async function invite(
  { db, actor, settings }: Context,
  raw: unknown,
): Promise<{ id: string; link: string }> {
  authorize(actor, "manageTeam");
  const { email, role } = parseInput(InviteRequest, raw);
  const { teamId, userId: createdBy } = actor;
  const [id, code] = [crypto.randomUUID(), newCode()];
  await db.transaction(async (tx) => {
    const [member] = await membersWhere(tx, and(eq(members.teamId, teamId), eq(users.email, email)));
    if (member) throw invalid([{ path: "email", code: "alreadyMember" }]);
    const set = { id, role, createdBy, codeHash: digest(code), expiresAt: addDays(new Date(), VALID_DAYS) };
    await tx
      .insert(invitations)
      .values({ ...set, teamId, email })
      .onConflictDoUpdate({ target: [invitations.teamId, invitations.email], set });
    await audit(tx, actor, "invitation.create", id, { email, role });
  });
  return { id, link: linkWithCode(settings, "/join", code) };
}

export async function listInvitations({ db, actor }: Context): Promise<InvitationView[]> {
  authorize(actor, "manageTeam");
  const rows = await db
    .select()
    .from(invitations)
    .where(and(eq(invitations.teamId, actor.teamId), gt(invitations.expiresAt, new Date())))
    .orderBy(invitations.email);
  return rows.map(({ id, email, role, expiresAt }) => ({
    id,
    email,
    role,
    expiresAt: expiresAt.toISOString(),
  }));
}

export async function revokeInvitation({ db, actor }: Context, id: unknown): Promise<void> {
  authorize(actor, "manageTeam");
  await db.transaction(async (tx) => {
    const [gone] = await tx
      .delete(invitations)
      .where(and(eq(invitations.id, parseId(id)), eq(invitations.teamId, actor.teamId)))
      .returning();
    await audit(tx, actor, "invitation.revoke", found(gone).id, { email: gone?.email });
  });
}

export async function openInvitation({ db }: Services, code: unknown): Promise<OpenedInvitation> {
  const [invitation] = await db
    .select({
      teamName: teams.name,
      email: invitations.email,
      role: invitations.role,
      known: sql<boolean>`${users.id} is not null`,
    })
    .from(invitations)
    .innerJoin(teams, eq(teams.id, invitations.teamId))
    .leftJoin(users, eq(users.email, invitations.email))
    .where(
      and(eq(invitations.codeHash, digest(parseInput(Code, code))), gt(invitations.expiresAt, new Date())),
    );
  if (!invitation) throw new AppError("linkSpent");
  return invitation;
}

/** Returns how many there were. */
export async function acceptInvitations(
  tx: Db,
  filter: SQL,
  by: Pick<Actor, "userId" | "address">,
): Promise<number> {
  const accepted = await tx
    .delete(invitations)
    .where(and(filter, gt(invitations.expiresAt, new Date())))
    .returning();
  for (const { teamId, role } of accepted) {
    if (!(await roleOf(tx, teamId, by.userId))) await setMembership(tx, { ...by, teamId }, by.userId, role);
  }
  return accepted.length;
}

/** A new address chooses a password. A known one must give its own, so that a link never opens someone's account. */
export async function acceptInvitation(
  services: Services,
  raw: unknown,
  { address }: Client,
): Promise<{ email: string }> {
  const { db } = services;
  const { code, password } = parseInput(Acceptance, raw);
  const { email, known } = await openInvitation(services, code);
  if (known && !(await isRightPassword(db, { email, password, address })))
    throw new AppError("wrongPassword");
  const newcomer = !known && {
    email,
    name: parseInput(Newcomer, raw).name,
    passwordHash: await hashPassword(password),
  };
  await db.transaction(async (tx) => {
    const [user] = await (newcomer
      ? tx.insert(users).values(newcomer).onConflictDoNothing().returning()
      : tx.select().from(users).where(eq(users.email, email)));
    if (
      !user ||
      !(await acceptInvitations(tx, eq(invitations.codeHash, digest(code)), { userId: user.id, address }))
    )
      throw new AppError("linkSpent");
  });
  return { email };
}
