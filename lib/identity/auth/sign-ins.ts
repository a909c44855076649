import { addSeconds } from "date-fns";
import { and, desc, eq, gt, type SQL } from "drizzle-orm";
import { omit, uniq } from "es-toolkit";
import * as z from "zod";
import type { Db } from "@/lib/platform/db/connection";
import { iso, rowWhere } from "@/lib/platform/db/rows";
import { AppError, found } from "@/lib/platform/errors";
import { Email, parseId } from "@/lib/platform/input";
import { auditInEveryTeam } from "../audit/audit";
import { inTransaction, type Services } from "../core/context";
import { Id, NoInput, operation } from "../core/operation";
import type { Actor } from "../core/roles";
import { members, signIns, teams, users } from "../tables";
import { GROUP_TRUST_SECONDS, hasLapsed } from "../teams/groups";
import { isRightPassword } from "./passwords";

export const SIGN_IN_SECONDS = 14 * 24 * 60 * 60;

const Attempt = z.object({ email: Email, password: z.string().max(200) });

export interface Client {
  address?: string;
  userAgent?: string;
}

export interface Viewer extends Actor {
  name: string;
  email: string;
  teamName: string;
  teams: { id: string; name: string }[];
}

type SignIn = typeof signIns.$inferSelect;

interface SignInView extends Pick<SignIn, "id" | "method" | "address" | "userAgent"> {
  createdAt: string;
  current: boolean;
}

export async function startSignIn(
  tx: Db,
  userId: string,
  method: SignIn["method"],
  { address, userAgent }: Client,
): Promise<string> {
  const memberships = await tx
    .select()
    .from(members)
    .where(eq(members.userId, userId))
    .orderBy(desc(members.joinedAt));
  const joined = memberships.find((member) => !hasLapsed(member));
  if (!joined) throw new AppError(memberships.length > 0 ? "signInAgain" : "noTeam");
  const id = crypto.randomUUID();
  await tx.insert(signIns).values({
    id,
    userId,
    teamId: joined.teamId,
    method,
    address,
    userAgent: userAgent?.slice(0, 300),
    expiresAt: addSeconds(new Date(), method === "password" ? SIGN_IN_SECONDS : GROUP_TRUST_SECONDS),
  });
  await auditInEveryTeam(tx, { userId, address }, "user.signIn", { method });
  return id;
}

/** Returns the id of a new sign-in. */
export async function signInWithPassword(db: Db, raw: unknown, client: Client): Promise<string> {
  const attempt = Attempt.safeParse(raw).data;
  if (!attempt || !(await isRightPassword(db, { ...attempt, ...client })))
    throw new AppError("wrongPassword");
  const user = await rowWhere(db, users, eq(users.email, attempt.email));
  return db.transaction((tx) => startSignIn(tx, found(user).id, "password", client));
}

/** Ends the sign-ins that match, with their open streams. Returns how many there were. */
export async function endSignIns(
  { db, signals }: Services,
  filter: SQL | undefined,
  address?: string,
): Promise<number> {
  const ended = await db.delete(signIns).where(filter).returning();
  for (const userId of uniq(ended.map((signIn) => signIn.userId))) {
    await auditInEveryTeam(db, { userId, address }, "user.signOut");
    await signals.send(db, `access:${userId}`);
  }
  return ended.length;
}

export async function signOut(services: Services, signInId: string, { address }: Client): Promise<void> {
  await inTransaction(services, (services) => endSignIns(services, eq(signIns.id, signInId), address));
}

export const endOwnSignIn = operation({
  permission: "self",
  input: Id,
  atomic: true,
  async run(ctx, id): Promise<void> {
    const own = and(eq(signIns.id, parseId(id)), eq(signIns.userId, ctx.actor.userId));
    if ((await endSignIns(ctx, own, ctx.actor.address)) === 0) throw new AppError("notFound");
  },
});

export const listSignIns = operation({
  permission: "self",
  input: NoInput,
  async run({ db, actor }): Promise<SignInView[]> {
    const { id, method, address, userAgent, createdAt } = signIns;
    const rows = await db
      .select({ id, method, address, userAgent, createdAt: iso(createdAt) })
      .from(signIns)
      .where(and(eq(signIns.userId, actor.userId), gt(signIns.expiresAt, new Date())))
      .orderBy(desc(signIns.createdAt));
    return rows.map((row) => ({ ...row, current: row.id === actor.signInId }));
  },
});

/** This runs on every request, so that a cookie is worthless once its sign-in or membership has ended. */
export async function viewerOf(db: Db, signInId: string): Promise<Viewer | undefined> {
  const memberships = await db
    .select({
      userId: users.id,
      name: users.name,
      email: users.email,
      teamId: teams.id,
      teamName: teams.name,
      role: members.role,
      chosenId: signIns.teamId,
      member: { confirmedAt: members.confirmedAt, provider: members.provider },
    })
    .from(signIns)
    .innerJoin(users, eq(users.id, signIns.userId))
    .innerJoin(members, eq(members.userId, users.id))
    .innerJoin(teams, eq(teams.id, members.teamId))
    .where(and(eq(signIns.id, signInId), gt(signIns.expiresAt, new Date())))
    .orderBy(teams.createdAt);
  const rows = memberships.filter(({ member }) => !hasLapsed(member));
  const chosen = rows.find(({ teamId, chosenId }) => teamId === chosenId) ?? rows[0];
  return (
    chosen && {
      ...omit(chosen, ["chosenId", "member"]),
      signInId,
      teams: rows.map(({ teamId, teamName }) => ({ id: teamId, name: teamName })),
    }
  );
}
