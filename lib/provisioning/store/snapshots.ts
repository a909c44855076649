import { desc, eq, inArray } from "drizzle-orm";
import type { State } from "@/lib/engine/internals/state";
import type { Db } from "@/lib/platform/db/connection";
import { snapshots } from "../tables";

const KEPT_SNAPSHOTS = 30;

/** Keeps a state, unless it is the one that was kept last. */
export async function snapshot(
  db: Db,
  { deploymentId, number }: { deploymentId: string; number?: number },
  state: State,
  moment: (typeof snapshots.$inferInsert)["moment"],
): Promise<void> {
  const own = eq(snapshots.deploymentId, deploymentId);
  const kept = await db
    .select({ id: snapshots.id, digest: snapshots.digest })
    .from(snapshots)
    .where(own)
    .orderBy(desc(snapshots.createdAt));
  const { digest, summary } = state;
  if (state.resources.length === 0 && kept.length === 0) return;
  if (kept[0]?.digest === digest) return;
  await db.insert(snapshots).values({
    deploymentId,
    runNumber: number,
    moment,
    digest,
    resources: summary.resources,
    checkpoint: state.toCheckpoint(deploymentId),
  });
  if (kept.length >= KEPT_SNAPSHOTS)
    await db.delete(snapshots).where(
      inArray(
        snapshots.id,
        kept.slice(KEPT_SNAPSHOTS - 1).map(({ id }) => id),
      ),
    );
}
