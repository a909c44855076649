import { desc, eq } from "drizzle-orm";
import { attempt, differenceBy } from "es-toolkit";
import * as z from "zod";
import { State } from "@/lib/engine/internals/state";
import type { ResourceRecord } from "@/lib/engine/types";
import { audit } from "@/lib/identity/audit/audit";
import type { InTeam } from "@/lib/identity/core/context";
import { Id, operation } from "@/lib/identity/core/operation";
import { iso } from "@/lib/platform/db/rows";
import { found } from "@/lib/platform/errors";
import { parseId } from "@/lib/platform/input";
import { requireTypedName } from "../core/deployment-name";
import { type StartedRun, startRun } from "../runs/start-run";
import { lockDeployment, teamDeployment, updateDeployment } from "../store/deployments";
import { revisionOf } from "../store/revisions";
import { snapshot } from "../store/snapshots";
import { type Deployment, snapshots } from "../tables";

export interface SnapshotView extends Pick<typeof snapshots.$inferSelect, "id" | "runNumber" | "moment"> {
  createdAt: string;
  resourceCount: number;
  /** What the deployment has now and the snapshot lacks. Restoring it leaves these running, unmanaged. */
  forgets: ResourceRecord[];
}

export const listSnapshots = operation({
  route: "GET /deployments/{deploymentId}/snapshots",
  summary: "List state snapshots",
  query: "snapshots",
  permission: "manageTeam",
  input: Id,
  async run({ db, actor }, deploymentId): Promise<SnapshotView[]> {
    const deployment = await teamDeployment({ db, actor }, deploymentId);
    const { id, runNumber, moment, createdAt, resources } = snapshots;
    const rows = await db
      .select({ id, runNumber, moment, createdAt: iso(createdAt), resources })
      .from(snapshots)
      .where(eq(snapshots.deploymentId, deployment.id))
      .orderBy(desc(createdAt));
    return rows.map(({ resources, ...row }) => ({
      ...row,
      resourceCount: resources.length,
      forgets: differenceBy(deployment.resources, resources, (resource) => resource.id),
    }));
  },
});

async function teamSnapshot(
  ctx: InTeam,
  id: string,
): Promise<{ checkpoint: string; deployment: Deployment }> {
  const [kept] = await ctx.db
    .select()
    .from(snapshots)
    .where(eq(snapshots.id, parseId(id)));
  const { checkpoint, deploymentId } = found(kept);
  return { checkpoint, deployment: await teamDeployment(ctx, deploymentId) };
}

/** In the form of `pulumi stack export`. Its secrets stay encrypted. */
export const downloadSnapshot = operation({
  route: "GET /snapshots/{snapshotId}",
  summary: "Download a state snapshot",
  permission: "manageTeam",
  input: Id,
  async run({ db, actor }, snapshotId): Promise<{ fileName: string; state: string }> {
    const { checkpoint, deployment } = await teamSnapshot({ db, actor }, snapshotId);
    await audit(db, actor, "deployment.snapshot", deployment.id, { snapshotId });
    return {
      fileName: `${deployment.name}-state.json`,
      state: JSON.stringify(State.fromCheckpoint(checkpoint).exported, undefined, 2),
    };
  },
});

/** Puts a state back, keeping the one that it replaces, then has it held against the cloud. */
export const restoreSnapshot = operation({
  route: "POST /snapshots/{snapshotId}/restore",
  summary: "Restore a state snapshot",
  permission: "manageTeam",
  input: z.object({ snapshotId: z.string(), typedName: z.string().max(200) }),
  atomic: true,
  async run(ctx, { snapshotId, typedName }): Promise<StartedRun> {
    const { actor, state: store } = ctx;

    const {
      checkpoint,
      deployment: { id: deploymentId },
    } = await teamSnapshot(ctx, snapshotId);
    const deployment = await lockDeployment(ctx, deploymentId);
    requireTypedName(typedName, deployment.name);
    const { number } = await revisionOf(ctx.db, deploymentId, deployment.appliedRevision);
    const started = await startRun(ctx, {
      deploymentId,
      kind: "recover",
      revision: number,
      refresh: true,
    });
    const text = await store.read(deploymentId);
    const [, present] = attempt(() => State.fromCheckpoint(text ?? ""));
    if (present) await snapshot(ctx.db, { deploymentId }, present, "replaced");
    await audit(ctx.db, actor, "deployment.restore", deploymentId, { snapshotId });
    await updateDeployment(ctx.db, deploymentId, { status: "incomplete" });
    await store.prepare();
    await store.write(deploymentId, checkpoint);
    return started;
  },
});
