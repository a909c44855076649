import { and, eq, sql } from "drizzle-orm";
import { isEqual } from "es-toolkit";
import type { Db } from "@/lib/platform/db/connection";
import type { JsonObject } from "@/lib/platform/json";
import type { Following } from "../core/following";
import { type Deployment, deployments, runs } from "../tables";
import { revisionOf } from "./revisions";
import { lastRun } from "./runs";

/** Merges into what is stored, so that it brings back nothing that someone has turned off meanwhile. */
export async function updateFollowing(
  db: Db,
  id: string,
  changes: Partial<Following>,
  cleared: (keyof Following)[] = [],
): Promise<void> {
  const merged = sql`(${deployments.following} || ${JSON.stringify(changes)}::text::jsonb)`;
  const following = cleared.reduce((rest, key) => sql`${rest} - ${key}::text`, merged);
  await db.update(deployments).set({ following }).where(eq(deployments.id, id));
}

/** Gives the values that a person last chose, for the fields that are still as the advisor has left them. */
export async function valuesBeforeMoves(
  db: Db,
  { id, following, appliedRevision }: Deployment,
): Promise<JsonObject> {
  const move =
    following && (await lastRun(db, id, and(eq(runs.trigger, "advisor"), eq(runs.status, "succeeded"))));
  if (!move) return {};
  const moved = await revisionOf(db, id, move.revision);
  const present = await revisionOf(db, id, appliedRevision);
  return Object.fromEntries(
    Object.entries(following.beforeMoves).filter(([name]) => isEqual(present.spec[name], moved.spec[name])),
  );
}
