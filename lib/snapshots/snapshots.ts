import { desc, eq } from "drizzle-orm";
import { attempt, differenceBy } from "es-toolkit";
import * as z from "zod";
import { audit } from "@/lib/audit/audit";
import type { Context } from "@/lib/context";
import type { Db } from "@/lib/db/connection";
import { type Deployment, snapshots } from "@/lib/db/schema";
import { requireTypedName } from "@/lib/deployments/name";
import { revisionOf } from "@/lib/deployments/revisions";
import { teamDeployment, updateDeployment } from "@/lib/deployments/store";
import { State } from "@/lib/engine/internals/state";
import type { ResourceRecord } from "@/lib/engine/types";
import { found } from "@/lib/errors";
import { parseId, parseInput } from "@/lib/input";
import { type StartedRun, startRun } from "@/lib/runs/start-run";
import { authorize } from "@/lib/teams/roles";
import { snapshot } from "./store";

export const RestoreRequest = z.object({ snapshotId: z.string(), typedName: z.string().max(200) });

export interface SnapshotView extends Pick<typeof snapshots.$inferSelect, "id" | "runNumber" | "moment"> {
  createdAt: string;
  resourceCount: number;
  /** What the deployment has now and the snapshot lacks. Restoring it leaves these running, unmanaged. */
  forgets: ResourceRecord[];
}

export async function listSnapshots({ db, actor }: Context, deploymentId: unknown): Promise<SnapshotView[]> {
  authorize(actor, "manageTeam");
  const deployment = await teamDeployment(db, actor.teamId, deploymentId);
  const { id, runNumber, moment, createdAt, resources } = snapshots;
  const rows = await db
    .select({ id, runNumber, moment, createdAt, resources })
    .from(snapshots)
    .where(eq(snapshots.deploymentId, deployment.id))
    .orderBy(desc(createdAt));
  return rows.map(({ resources, ...row }) => ({
    ...row,
    createdAt: row.createdAt.toISOString(),
    resourceCount: resources.length,
    forgets: differenceBy(deployment.resources, resources, (resource) => resource.id),
  }));
}

async function teamSnapshot(
  db: Db,
  teamId: string,
  id: unknown,
): Promise<{ checkpoint: string; deployment: Deployment; id: string }> {
  const kept = found(
    (
      await db
        .select()
        .from(snapshots)
        .where(eq(snapshots.id, parseId(id)))
    )[0],
  );
  return { ...kept, deployment: await teamDeployment(db, teamId, kept.deploymentId) };
}

/** In the form of `pulumi stack export`. Its secrets stay encrypted. */
export async function downloadSnapshot(
  { db, actor }: Context,
  snapshotId: unknown,
): Promise<{ fileName: string; state: string }> {
  authorize(actor, "manageTeam");
  const { id, checkpoint, deployment } = await teamSnapshot(db, actor.teamId, snapshotId);
  await audit(db, actor, "deployment.snapshot", deployment.id, { snapshotId: id });
  return {
    fileName: `${deployment.name}-state.json`,
    state: JSON.stringify(State.fromCheckpoint(checkpoint).exported, undefined, 2),
  };
}

/** Puts a state back, keeping the one that it replaces, then has it held against the cloud. */
export async function restoreSnapshot(ctx: Context, raw: unknown): Promise<StartedRun> {
  const { actor, state: store } = ctx;
  authorize(actor, "manageTeam");
  const { snapshotId, typedName } = parseInput(RestoreRequest, raw);
  return ctx.db.transaction(async (tx) => {
    const { id, checkpoint, deployment } = await teamSnapshot(tx, actor.teamId, snapshotId);
    const deploymentId = deployment.id;
    requireTypedName(typedName, deployment.name);
    const { number } = await revisionOf(tx, deploymentId, deployment.appliedRevision);
    const started = await startRun(ctx, tx, {
      deploymentId,
      kind: "recover",
      revision: number,
      refresh: true,
    });
    const text = await store.read(deploymentId);
    const [, present] = attempt(() => State.fromCheckpoint(text ?? ""));
    if (present) await snapshot(tx, { deploymentId }, present, "replaced");
    await audit(tx, actor, "deployment.restore", deploymentId, { snapshotId: id });
    await updateDeployment(tx, deploymentId, { status: "incomplete" });
    await store.prepare();
    await store.write(deploymentId, checkpoint);
    return started;
  });
}
