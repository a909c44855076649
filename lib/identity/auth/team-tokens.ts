import { and, desc, eq, gt, inArray, sql } from "drizzle-orm";
import * as z from "zod";
import { rowWhere } from "@/lib/platform/db/rows";
import { found, invalid } from "@/lib/platform/errors";
import { parseId } from "@/lib/platform/input";
import { audit } from "../audit/audit";
import type { InTeam } from "../core/context";
import { Id, NoInput, operation } from "../core/operation";
import { type Role, SERVICE_ROLES } from "../core/role-names";
import { serviceAccounts, tokens, users } from "../tables";
import { lockTeam } from "../teams/members";
import { issueToken, TOKEN_VIEW, TokenRequest, type TokenView } from "./tokens";

/** A name keeps its user, so that a token's successor owns what that token made. */
async function serviceUserNamed(
  { db, actor: { teamId } }: InTeam,
  name: string,
  role: Role,
): Promise<string> {
  await lockTeam(db, teamId);
  const named = and(eq(serviceAccounts.teamId, teamId), sql`lower(name) = lower(${name})`);
  const known = await rowWhere(db, serviceAccounts, named);
  if (!known) {
    const userId = crypto.randomUUID();
    await db.insert(users).values({ id: userId, name, email: `${userId}@token.invalid`, wantsEmail: false });
    await db.insert(serviceAccounts).values({ userId, teamId, name, role });
    return userId;
  }
  const valid = and(eq(tokens.userId, known.userId), gt(tokens.expiresAt, new Date()));
  if (known.role !== role && (await db.$count(tokens, valid)) > 0)
    throw invalid([{ path: "role", code: "otherTokenRole" }]);
  await db.update(serviceAccounts).set({ role }).where(named);
  return known.userId;
}

export const createTeamToken = operation({
  permission: "manageTeam",
  input: TokenRequest.extend({ role: z.enum(SERVICE_ROLES) }),
  atomic: true,
  async run(ctx, { role, ...request }): Promise<{ id: string; secret: string }> {
    return issueToken(ctx, await serviceUserNamed(ctx, request.name, role), request);
  },
});

export const listTeamTokens = operation({
  permission: "manageTeam",
  input: NoInput,
  async run({ db, actor }): Promise<(TokenView & { role: Role })[]> {
    return db
      .select({ ...TOKEN_VIEW, role: serviceAccounts.role })
      .from(tokens)
      .innerJoin(serviceAccounts, eq(serviceAccounts.userId, tokens.userId))
      .where(eq(tokens.teamId, actor.teamId))
      .orderBy(desc(tokens.createdAt));
  },
});

export const revokeTeamToken = operation({
  permission: "manageTeam",
  input: Id,
  atomic: true,
  async run({ db, actor, signals }, tokenId): Promise<void> {
    const ofTeam = db
      .select({ id: serviceAccounts.userId })
      .from(serviceAccounts)
      .where(eq(serviceAccounts.teamId, actor.teamId));
    const [ended] = await db
      .delete(tokens)
      .where(and(eq(tokens.id, parseId(tokenId)), inArray(tokens.userId, ofTeam)))
      .returning();
    const { id, name, userId } = found(ended);
    await audit(db, actor, "token.revoke", id, { name, team: true });
    await signals.send(db, `access:${userId}`);
  },
});
