import { createHmac } from "node:crypto";
import { subHours } from "date-fns";
import { and, eq, lt } from "drizzle-orm";
import * as z from "zod";
import type { Context } from "@/lib/identity/core/context";
import { idempotencyKeys } from "@/lib/identity/tables";
import { rowWhere } from "@/lib/platform/db/rows";
import { AppError, isAppError } from "@/lib/platform/errors";
import { parseInput } from "@/lib/platform/input";

const KEPT_HOURS = 24;

/**
 * Does the work once for a key, and gives a repeat the first answer. A refusal changed nothing, so it frees the key.
 * After a crash, or a call that the cloud did not answer, the key stays taken, because the work may have been done.
 */
export async function onceForKey(
  { db, actor, vault }: Context,
  key: string,
  request: unknown,
  work: () => Promise<{ answer: string; replay: string }>,
): Promise<string> {
  parseInput(z.object({ "Idempotency-Key": z.string().max(200) }), { "Idempotency-Key": key });
  const { teamId, userId } = actor;
  // The hash is keyed, because a request can hold a password.
  const fingerprint = createHmac("sha256", vault.derive("idempotency"))
    .update(JSON.stringify([actor.token?.scopes, request, ...(actor.token?.accountIds ?? [])]))
    .digest("hex");
  const own = and(
    eq(idempotencyKeys.teamId, teamId),
    eq(idempotencyKeys.userId, userId),
    eq(idempotencyKeys.key, key),
  );
  await db.delete(idempotencyKeys).where(lt(idempotencyKeys.createdAt, subHours(new Date(), KEPT_HOURS)));
  const [claimed] = await db
    .insert(idempotencyKeys)
    .values({ teamId, userId, key, fingerprint })
    .onConflictDoNothing()
    .returning();
  if (!claimed) {
    const first = await rowWhere(db, idempotencyKeys, own);
    if (first && first.fingerprint !== fingerprint) throw new AppError("keyReused");
    if (first?.problem) throw new AppError(first.problem.code, first.problem);
    if (!first?.response) throw new AppError("keyInUse");
    return first.response;
  }
  try {
    const { answer, replay } = await work();
    await db.update(idempotencyKeys).set({ response: replay }).where(own);
    return answer;
  } catch (error) {
    if (!isAppError(error)) throw error;
    const { problem } = error;
    await (
      problem.code === "outcomeUnknown"
        ? db.update(idempotencyKeys).set({ problem })
        : db.delete(idempotencyKeys)
    ).where(own);
    throw error;
  }
}
