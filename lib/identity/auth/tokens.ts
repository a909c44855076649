import { addDays, addMinutes } from "date-fns";
import { and, desc, eq, gt, type SQL } from "drizzle-orm";
import { union } from "es-toolkit";
import * as z from "zod";
import type { Db } from "@/lib/platform/db/connection";
import { iso } from "@/lib/platform/db/rows";
import { installation } from "@/lib/platform/db/tables";
import { AppError } from "@/lib/platform/errors";
import { DisplayName, parseId, typedNumber } from "@/lib/platform/input";
import { audit } from "../audit/audit";
import type { Services } from "../core/context";
import { Id, NoInput, operation } from "../core/operation";
import { type Actor, authorize, type Scope, SCOPES } from "../core/roles";
import { members, tokens } from "../tables";
import { digest, newCode } from "../core/codes";
import { hasLapsed } from "../teams/groups";

const MAX_DAYS = 366;
const MAX_TOKENS = 50;

const TokenRequest = z.object({
  name: DisplayName,
  scopes: z.array(z.enum(SCOPES)).max(20),
  days: typedNumber(z.int().min(1).max(MAX_DAYS)),
});

interface TokenView extends Pick<typeof tokens.$inferSelect, "id" | "name" | "scopes"> {
  expiresAt: string;
  usedAt: string | null;
}

async function storeToken(
  tx: Db,
  actor: Actor,
  secret: string,
  { name, scopes, days }: z.infer<typeof TokenRequest>,
): Promise<string> {
  const token = { id: crypto.randomUUID(), name, scopes: union<Scope>(["read"], scopes) };
  await tx.insert(tokens).values({
    ...token,
    teamId: actor.teamId,
    userId: actor.userId,
    hash: digest(secret),
    expiresAt: addDays(new Date(), days),
  });
  await audit(tx, actor, "token.create", token.id, { name, scopes: token.scopes, days });
  return token.id;
}

function ownTokens({ userId, teamId }: Actor): SQL | undefined {
  return and(eq(tokens.userId, userId), eq(tokens.teamId, teamId));
}

/** Only the hash is stored, so this is the one time that the secret is returned. */
export const createToken = operation({
  permission: "self",
  input: TokenRequest,
  atomic: true,
  async run({ db, actor }, request): Promise<{ id: string; secret: string }> {
    for (const scope of request.scopes) authorize(actor, scope);
    if ((await db.$count(tokens, ownTokens(actor))) >= MAX_TOKENS)
      throw new AppError("tooMany", { params: { limit: MAX_TOKENS } });
    const secret = `slw_${newCode()}`;
    return { id: await storeToken(db, actor, secret, request), secret };
  },
});

/** Gives the first admin the token from the settings. Each value is taken once, so that a revoked token stays revoked. */
export async function adoptAdminToken(db: Db, secret: string): Promise<void> {
  await db.transaction(async (tx) => {
    const [admin] = await tx
      .select()
      .from(members)
      .where(eq(members.role, "admin"))
      .orderBy(members.joinedAt);
    if (!admin) return;
    const [fresh] = await tx
      .insert(installation)
      .values({ name: `adminToken:${digest(secret)}`, value: "" })
      .onConflictDoNothing()
      .returning();
    if (fresh)
      await storeToken(tx, admin, secret, {
        name: "SLIPWAY_ADMIN_TOKEN",
        scopes: [...SCOPES],
        days: MAX_DAYS,
      });
  });
}

export const listTokens = operation({
  permission: "self",
  input: NoInput,
  async run({ db, actor }): Promise<TokenView[]> {
    const { id, name, scopes, expiresAt, usedAt } = tokens;
    return db
      .select({ id, name, scopes, expiresAt: iso(expiresAt), usedAt: iso(usedAt) })
      .from(tokens)
      .where(ownTokens(actor))
      .orderBy(desc(tokens.createdAt));
  },
});

/** Ends a person's tokens that match, with their open streams. Returns how many there were. */
export async function endTokens(
  { db, signals }: Services,
  by: Pick<Actor, "userId" | "address">,
  filter?: SQL,
): Promise<number> {
  const ended = await db
    .delete(tokens)
    .where(and(eq(tokens.userId, by.userId), filter))
    .returning();
  for (const { id, teamId, name } of ended) await audit(db, { ...by, teamId }, "token.revoke", id, { name });
  await signals.send(db, `access:${by.userId}`);
  return ended.length;
}

export const revokeToken = operation({
  permission: "self",
  input: Id,
  atomic: true,
  async run(ctx, id): Promise<void> {
    const own = and(eq(tokens.id, parseId(id)), ownTokens(ctx.actor));
    if ((await endTokens(ctx, ctx.actor, own)) === 0) throw new AppError("notFound");
  },
});

/** A token can do what both its scopes and its owner's present role allow. */
export async function actorOfToken(db: Db, secret: string): Promise<Actor> {
  const now = new Date();
  const [row] = await db
    .select()
    .from(tokens)
    .innerJoin(members, and(eq(members.userId, tokens.userId), eq(members.teamId, tokens.teamId)))
    .where(and(eq(tokens.hash, digest(secret)), gt(tokens.expiresAt, now)));
  if (!row) throw new AppError("badToken");
  if (hasLapsed(row.members)) throw new AppError("signInAgain");
  const { id, name, scopes, userId, teamId, usedAt } = row.tokens;
  if (!usedAt || addMinutes(usedAt, 1) < now)
    await db.update(tokens).set({ usedAt: now }).where(eq(tokens.id, id));
  return { userId, teamId, role: row.members.role, token: { id, name, scopes } };
}
