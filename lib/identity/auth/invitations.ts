import { addDays } from "date-fns";
import { and, eq, gt, type SQL, sql } from "drizzle-orm";
import * as z from "zod";
import type { Db } from "@/lib/platform/db/connection";
import { deleteOwn, iso, rowsWhere } from "@/lib/platform/db/rows";
import { AppError, invalid } from "@/lib/platform/errors";
import { DisplayName, Email, NewPassword, parseInput } from "@/lib/platform/input";
import { audit } from "../audit/audit";
import type { Services } from "../core/context";
import { Id, NoInput, operation } from "../core/operation";
import { ROLES } from "../core/role-names";
import type { Actor } from "../core/roles";
import { type Mailed, mailLink } from "../notifications/mail";
import { invitations, members, teams, users } from "../tables";
import { confirmedRoleOf } from "../teams/groups";
import { membersWhere, setMembership } from "../teams/members";
import { digest, linkWithCode, newCode } from "../core/codes";
import { hashPassword, isRightPassword } from "./passwords";
import type { Client } from "./sign-ins";

const VALID_DAYS = 7;

const Code = z.string().trim().max(200);
const Acceptance = z.object({ code: Code, password: z.string().max(200).default("") });
const Newcomer = z.object({ name: DisplayName, password: NewPassword });

interface InvitationView extends Pick<typeof invitations.$inferSelect, "id" | "email" | "role"> {
  expiresAt: string;
}

interface OpenedInvitation extends Pick<InvitationView, "email" | "role"> {
  teamName: string;
  /** The address has an account already. */
  known: boolean;
}

const isOpen = (): SQL => gt(invitations.expiresAt, new Date());

/** Inviting an address again voids its earlier link. */
export const invite = operation({
  route: "POST /invitations",
  summary: "Invite someone",
  permission: "manageTeam",
  input: z.object({
    email: Email,
    role: z.enum(ROLES),
    mail: z.boolean().default(true).describe("Mails the link, if the server has a mail server"),
  }),
  secret: true,
  async run({ db, actor, settings }, { email, role, mail }): Promise<{ id: string; link: string } & Mailed> {
    const { teamId, userId: createdBy } = actor;
    const [id, code] = [crypto.randomUUID(), newCode()];

    const [member] = await membersWhere(db, and(eq(members.teamId, teamId), eq(users.email, email)));
    if (member) throw invalid([{ path: "email", code: "alreadyMember" }]);
    const set = { id, role, createdBy, codeHash: digest(code), expiresAt: addDays(new Date(), VALID_DAYS) };
    await db.transaction(async (tx) => {
      await tx
        .insert(invitations)
        .values({ ...set, teamId, email })
        .onConflictDoUpdate({ target: [invitations.teamId, invitations.email], set });
      await audit(tx, actor, "invitation.create", id, { email, role });
    });
    const link = linkWithCode(settings, "/join", code);
    if (!mail) return { id, link, mailed: false };
    // The newcomer has no language yet, and most likely shares the sender's.
    const [sender] = await db
      .select({ locale: users.locale, team: teams.name })
      .from(users)
      .innerJoin(teams, eq(teams.id, teamId))
      .where(eq(users.id, createdBy));
    const mailed = await mailLink(
      settings,
      { email, locale: sender?.locale },
      "invitation",
      link,
      sender?.team,
    );
    return { id, link, ...mailed };
  },
});

export const listInvitations = operation({
  route: "GET /invitations",
  summary: "List open invitations",
  permission: "manageTeam",
  input: NoInput,
  async run({ db, actor }): Promise<InvitationView[]> {
    const { id, email, role, expiresAt } = invitations;
    return db
      .select({ id, email, role, expiresAt: iso(expiresAt) })
      .from(invitations)
      .where(and(eq(invitations.teamId, actor.teamId), isOpen()))
      .orderBy(invitations.email);
  },
});

export const revokeInvitation = operation({
  route: "DELETE /invitations/{id}",
  summary: "Revoke an invitation",
  permission: "manageTeam",
  input: Id,
  atomic: true,
  async run({ db, actor }, id): Promise<void> {
    const gone = await deleteOwn(db, invitations, actor.teamId, id);
    await audit(db, actor, "invitation.revoke", gone.id, { email: gone.email });
  },
});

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
    .where(and(eq(invitations.codeHash, digest(parseInput(Code, code))), isOpen()));
  if (!invitation) throw new AppError("linkSpent");
  return invitation;
}

/** Returns the number of invitations that were accepted. */
export async function acceptInvitations(
  tx: Db,
  filter: SQL,
  by: Pick<Actor, "userId" | "address">,
): Promise<number> {
  const accepted = await tx.delete(invitations).where(and(filter, isOpen())).returning();
  for (const { teamId, role } of accepted) {
    if (!(await confirmedRoleOf(tx, teamId, by.userId)))
      await setMembership(tx, { ...by, teamId }, by.userId, role, { invited: true });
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
      : rowsWhere(tx, users, eq(users.email, email)));
    const ofCode = eq(invitations.codeHash, digest(code));
    if (!user || !(await acceptInvitations(tx, ofCode, { userId: user.id, address })))
      throw new AppError("linkSpent");
  });
  return { email };
}
