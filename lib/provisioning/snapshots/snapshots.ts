import { desc, eq } from "drizzle-orm";
import { differenceBy } from "es-toolkit";
import * as z from "zod";
import { State } from "@/lib/engine/internals/state";
import type { ResourceRecord } from "@/lib/engine/types";
import { audit } from "@/lib/identity/audit/audit";
import type { InTeam } from "@/lib/identity/core/context";
import { Id, operation } from "@/lib/identity/core/operation";
import { iso } from "@/lib/platform/db/rows";
import { AppError, found } from "@/lib/platform/errors";
import { parseId } from "@/lib/platform/input";
import { mayHaveResources } from "../core/deployment-status";
import { requireTypedName } from "../core/typed-name";
import { type StartedRun, startRun } from "../runs/start-run";
import { lockDeployment, teamDeployment } from "../store/deployments";
import { recordChange } from "../store/notify";
import { type Deployment, snapshots } from "../tables";

export interface SnapshotView extends Pick<typeof snapshots.$inferSelect, "id" | "runNumber" | "moment"> {
  createdAt: string;
  resourceCount: number;
  /** The snapshot lacks these resources, so restoring it leaves them running, unmanaged. */
  forgets: ResourceRecord[];
}

export const listSnapshots = operation({
  route: "GET /deployments/{deploymentId}/snapshots",
  summary: "List state snapshots",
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

/** The file has the form of `pulumi stack export`, and its secrets stay encrypted. */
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

/** Starts a recovery that first puts a state back, keeping the one that it replaces. */
export const restoreSnapshot = operation({
  route: "POST /snapshots/{snapshotId}/restore",
  summary: "Restore a state snapshot",
  permission: "manageTeam",
  input: z.object({ snapshotId: z.string(), typedName: z.string().max(200) }),
  atomic: true,
  async run(ctx, { snapshotId, typedName }): Promise<StartedRun> {
    const deployment = await lockDeployment(ctx, (await teamSnapshot(ctx, snapshotId)).deployment.id);
    const { id: deploymentId, name, status, appliedRevision: revision } = deployment;
    requireTypedName(typedName, name);
    if (!mayHaveResources(status) || !revision) throw new AppError("nothingToRestore");
    await recordChange(ctx, deployment, "deployment.restore", { snapshotId });
    return startRun(ctx, { deploymentId, kind: "recover", revision, refresh: true, snapshotId });
  },
});
