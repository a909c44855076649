import { addSeconds } from "date-fns";
import { and, eq, gt } from "drizzle-orm";
import * as z from "zod";
import { audit, type AuditAction } from "@/lib/audit/audit";
import type { Db } from "@/lib/db/connection";
import { members, signIns, teams, users } from "@/lib/db/schema";
import type { Actor } from "@/lib/teams/roles";
import { Email } from "./email";
import { verifyPassword } from "./passwords";

export const SIGN_IN_SECONDS = 14 * 24 * 60 * 60;

const Attempt = z.object({ email: Email, password: z.string().max(200) });

export interface Viewer extends Actor {
  name: string;
  email: string;
  teamName: string;
}

async function auditInEveryTeam(tx: Db, userId: string, action: AuditAction): Promise<void> {
  for (const member of await tx.select().from(members).where(eq(members.userId, userId))) {
    await audit(tx, member, action, userId);
  }
}

/** Returns the id of a new sign-in, or nothing if the email or password is wrong. */
export async function signInWithPassword(db: Db, raw: unknown): Promise<string | undefined> {
  const attempt = Attempt.safeParse(raw).data;
  if (!attempt) return undefined;
  const [user] = await db.select().from(users).where(eq(users.email, attempt.email));
  if (!(await verifyPassword(attempt.password, user?.passwordHash)) || !user) return undefined;
  const id = crypto.randomUUID();
  await db.transaction(async (tx) => {
    await tx
      .insert(signIns)
      .values({ id, userId: user.id, expiresAt: addSeconds(new Date(), SIGN_IN_SECONDS) });
    await auditInEveryTeam(tx, user.id, "user.signIn");
  });
  return id;
}

export async function endSignIn(db: Db, signInId: string): Promise<void> {
  await db.transaction(async (tx) => {
    const [ended] = await tx.delete(signIns).where(eq(signIns.id, signInId)).returning();
    if (ended) await auditInEveryTeam(tx, ended.userId, "user.signOut");
  });
}

/** Read on every request, so that a cookie is worth nothing once its sign-in or membership has ended. */
export async function viewerOf(db: Db, signInId: string): Promise<Viewer | undefined> {
  const [viewer] = await db
    .select({
      userId: users.id,
      name: users.name,
      email: users.email,
      teamId: teams.id,
      teamName: teams.name,
      role: members.role,
    })
    .from(signIns)
    .innerJoin(users, eq(users.id, signIns.userId))
    .innerJoin(members, eq(members.userId, users.id))
    .innerJoin(teams, eq(teams.id, members.teamId))
    .where(and(eq(signIns.id, signInId), gt(signIns.expiresAt, new Date())))
    .orderBy(teams.createdAt)
    .limit(1);
  return viewer;
}
