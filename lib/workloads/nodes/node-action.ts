import { pick } from "es-toolkit";
import type { Context } from "@/lib/identity/core/context";
import { AppError } from "@/lib/platform/errors";
import type { Change } from "@/lib/provisioning/gate/change";
import { lockOpenRun } from "@/lib/provisioning/store/runs";
import { lockFor } from "@/lib/provisioning/store/template-locks";
import type { Deployment } from "@/lib/provisioning/tables";
import type { GatedAction } from "../actions/action";
import type { NodeSummary } from "../core/node-requests";
import type { OpenWorkload } from "../store/open-workload";
import { setupAtSize, sizeOf } from "../tasks/spec-size";
import { requireNoTask } from "../tasks/tasks";

/** A node action can wait for an approval. */
export interface NodeAction extends GatedAction {
  summary: NodeSummary;
}

/** Checks under the lock that nothing else changes the nodes, and that nothing has since they were read. */
export async function requireAtRest(
  ctx: Context,
  workload: OpenWorkload,
  deployment: Deployment,
): Promise<void> {
  await requireNoTask(ctx.db, deployment.id);
  if (deployment.liveRevision !== workload.deployment.liveRevision) throw new AppError("editConflict");
}

export interface Resizing {
  /** The task waits for this number of nodes. */
  size: number;
  describe(ctx: Context, deployment: Deployment): Promise<Partial<Change>>;
}

/** Where the spec counts the nodes, adding or removing one by hand is an edit of that count. */
export async function resizingBy(
  ctx: Context,
  workload: OpenWorkload,
  present: number,
  by: number,
): Promise<Resizing | undefined> {
  const size = sizeOf(workload);
  if (size === undefined) return undefined;
  const before = await setupAtSize(ctx, workload, size);
  // The spec lacks the nodes of an addition that nobody waited for.
  const after = await setupAtSize(ctx, workload, (by > 0 ? Math.max(size, present) : size) + by);
  const { blueprint } = workload;
  const issues = blueprint
    .read(after.spec, after.spec)
    .issues.filter(({ path }) => path === blueprint.sizeField(after.spec));
  if (issues.length > 0) throw new AppError("guardrail", { issues });

  return {
    size: present + by,
    async describe(ctx, deployment) {
      if (deployment.status !== "ready") throw new AppError("notReady");
      // A plan that is open was made from the present size.
      const open = await lockOpenRun(ctx.db, deployment.id);
      if (open?.kind === "deploy") throw new AppError("planWaits", { params: { number: open.number } });
      const locked = pick(deployment, ["ownerId", "protected", "expiresAt"]);
      return {
        before: { ...before, terms: { ...before.terms, ...locked } },
        after: { ...after, terms: { ...after.terms, ...locked } },
        running: before.price,
        lock: await lockFor(ctx, deployment),
      };
    },
  };
}
