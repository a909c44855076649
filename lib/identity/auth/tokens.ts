import { addDays, addMinutes } from "date-fns";
import { and, desc, eq, getTableColumns, gt, type SQL } from "drizzle-orm";
import { isSubset, pick, union } from "es-toolkit";
import * as z from "zod";
import type { Db } from "@/lib/platform/db/connection";
import { iso, rowWhere } from "@/lib/platform/db/rows";
import { installation } from "@/lib/platform/db/tables";
import { AppError, invalid } from "@/lib/platform/errors";
import { DisplayName, parseId, typedNumber } from "@/lib/platform/input";
import { teamAccountIds } from "../accounts/access";
import { audit } from "../audit/audit";
import type { InTeam, Services } from "../core/context";
import { Id, NoInput, operation } from "../core/operation";
import { type Actor, authorize, PIPELINE_SCOPES, type Scope, SCOPES } from "../core/roles";
import { members, tokens } from "../tables";
import { digest, newCode } from "../core/codes";
import { confirmedRoleOf } from "../teams/groups";

const MAX_DAYS = 366;
const MAX_TOKENS = 50;

export const TokenRequest = z.object({
  name: DisplayName,
  scopes: z.array(z.enum(SCOPES)).max(20),
  days: typedNumber(z.int().min(1).max(MAX_DAYS)),
  /** Without any, the token reaches every account. */
  accountIds: z.array(z.string()).max(100).default([]),
});
type TokenRequest = z.infer<typeof TokenRequest>;

export interface TokenView extends Pick<typeof tokens.$inferSelect, "id" | "name" | "scopes" | "accountIds"> {
  expiresAt: string;
  usedAt: string | null;
}

export const TOKEN_VIEW = {
  ...pick(getTableColumns(tokens), ["id", "name", "scopes", "accountIds"]),
  expiresAt: iso(tokens.expiresAt),
  usedAt: iso(tokens.usedAt),
};

async function storeToken(
  tx: Db,
  actor: Actor,
  userId: string,
  secret: string,
  { name, scopes, days, accountIds }: TokenRequest,
): Promise<string> {
  const id = crypto.randomUUID();
  const token = {
    name,
    scopes: union<Scope>(["read"], scopes),
    accountIds: accountIds.length > 0 ? accountIds : undefined,
  };
  await tx.insert(tokens).values({
    ...token,
    id,
    userId,
    teamId: actor.teamId,
    hash: digest(secret),
    expiresAt: addDays(new Date(), days),
  });
  await audit(tx, actor, "token.create", id, {
    ...token,
    days,
    ...(userId !== actor.userId && { team: true }),
  });
  return id;
}

/** Makes a token that acts as this user. Only the hash is stored, so this is the one time that the secret is returned. */
export async function issueToken(
  { db, actor }: InTeam,
  userId: string,
  request: TokenRequest,
): Promise<{ id: string; secret: string }> {
  for (const scope of request.scopes) authorize(actor, scope);
  const isNarrow = userId !== actor.userId || request.accountIds.length > 0;
  if (isNarrow && !isSubset(PIPELINE_SCOPES, request.scopes))
    throw invalid([{ path: "scopes", code: "pipelineScopes" }]);
  if ((await db.$count(tokens, ownTokens({ ...actor, userId }))) >= MAX_TOKENS)
    throw new AppError("tooMany", { params: { limit: MAX_TOKENS } });
  const accountIds = await teamAccountIds(db, actor.teamId, request.accountIds);
  const secret = `slw_${newCode()}`;
  return { id: await storeToken(db, actor, userId, secret, { ...request, accountIds }), secret };
}

function ownTokens({ userId, teamId }: Actor): SQL | undefined {
  return and(eq(tokens.userId, userId), eq(tokens.teamId, teamId));
}

export const createToken = operation({
  permission: "self",
  input: TokenRequest,
  atomic: true,
  async run(ctx, request): Promise<{ id: string; secret: string }> {
    return issueToken(ctx, ctx.actor.userId, request);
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
      await storeToken(tx, admin, admin.userId, secret, {
        name: "SLIPWAY_ADMIN_TOKEN",
        scopes: [...SCOPES],
        days: MAX_DAYS,
        accountIds: [],
      });
  });
}

export const listTokens = operation({
  permission: "self",
  input: NoInput,
  async run({ db, actor }): Promise<TokenView[]> {
    return db.select(TOKEN_VIEW).from(tokens).where(ownTokens(actor)).orderBy(desc(tokens.createdAt));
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
  const token = await rowWhere(db, tokens, eq(tokens.hash, digest(secret)), gt(tokens.expiresAt, now));
  if (!token) throw new AppError("badToken");
  const { id, name, scopes, accountIds, userId, teamId, usedAt } = token;
  // A membership's end takes its tokens with it, so a role that is missing here has lapsed.
  const role = await confirmedRoleOf(db, teamId, userId);
  if (!role) throw new AppError("signInAgain");
  if (!usedAt || addMinutes(usedAt, 1) < now)
    await db.update(tokens).set({ usedAt: now }).where(eq(tokens.id, id));
  return { userId, teamId, role, token: { id, name, scopes, accountIds: accountIds ?? undefined } };
}

export function actorOfBearer(db: Db, authorization: string): Promise<Actor> {
  return actorOfToken(db, /^Bearer +(\S+)$/i.exec(authorization)?.[1] ?? "");
}
