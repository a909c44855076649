import { subHours } from "date-fns";
import { isNotNull } from "drizzle-orm";
import { isEqual, mapValues } from "es-toolkit";
import { sizeKey } from "@/lib/blueprints/size-key";
import { type Context, inTransaction } from "@/lib/identity/core/context";
import { isError } from "@/lib/platform/issues";
import { isDeployed } from "../core/deployment-status";
import { isBusy } from "../core/run-states";
import { changedSizes, placedSizes, type Sizes, sizesOf, withSizes } from "../core/sizes";
import { discardOpenPlan, startRun } from "../runs/start-run";
import { lockDeployment, updateDeployment } from "../store/deployments";
import { loadDeployment, type LoadedDeployment } from "../store/loaded-deployment";
import { type Notice, notifyAbout } from "../store/notify";
import { revisionOf, saveRevision, specWithSecrets } from "../store/revisions";
import { lastRun, lockOpenRun, stoppedRun } from "../store/runs";
import { type Run, runs } from "../tables";

// A budget that is used up lowers autoscaling limits by a run, as a schedule would, and puts them back by another.

/** A failed run is tried again after this time, and a person's plan is left alone until then. */
const WAIT_HOURS = 1;

function isRecent({ createdAt }: Run): boolean {
  return createdAt > subHours(new Date(), WAIT_HOURS);
}

function isPersonsPlan(open: Run | undefined): boolean {
  return open !== undefined && !open.trigger && isRecent(open);
}

/** `stopped` is the run that left the deployment incomplete, unless a budget began it. */
interface Runs {
  open: Run | undefined;
  stopped: Run | undefined;
}

/** Does the work under the deployment's lock, if a run may start. If not, the next collection comes back to it. */
function whenFree(
  ctx: Context,
  deploymentId: string,
  work: (ctx: Context, loaded: LoadedDeployment, runs: Runs) => Promise<void>,
): Promise<void> {
  return inTransaction(ctx, async (ctx) => {
    const deployment = await lockDeployment(ctx, deploymentId);
    const open = await lockOpenRun(ctx.db, deploymentId);
    const last = await lastRun(ctx.db, deploymentId, isNotNull(runs.finishedAt));
    const ownFailure =
      last?.trigger === "budget" && last.status === "failed" && last.failure?.reason !== "blocked";
    if ((open && isBusy(open.status)) || (ownFailure && isRecent(last))) return;
    if (!isDeployed(deployment.status)) return;
    const stopped = await stoppedRun(ctx.db, deployment);
    // A plan would make again what the stopped destroy has deleted.
    if (stopped?.kind === "destroy") return;
    await work(ctx, await loadDeployment(ctx.db, deployment, deployment.appliedRevision), { open, stopped });
  });
}

/** Returns false if the deployment is known to have these sizes already. A plan for the same sizes that waits is left to wait. */
async function scaleTo(
  ctx: Context,
  loaded: LoadedDeployment,
  open: Run | undefined,
  sizes: Sizes,
  approved: number,
): Promise<boolean> {
  const { deployment, blueprint, revision: base } = loaded;
  const wanted = withSizes(blueprint, base.spec, sizes);
  if (deployment.status === "ready" && isEqual(wanted, base.spec)) return false;
  if (
    open?.trigger === "budget" &&
    isEqual((await revisionOf(ctx.db, deployment.id, open.revision)).spec, wanted)
  )
    return true;
  const spec = withSizes(blueprint, specWithSecrets(ctx.vault, blueprint, base), sizes);
  const revision = await saveRevision(ctx, deployment.id, blueprint, spec, base);
  const standing = { revision: approved };
  await startRun(ctx, { deploymentId: deployment.id, kind: "deploy", revision, trigger: "budget", standing });
  return true;
}

/** Lowers each autoscaling limit to the nodes that are busy. The notice is sent the first time. */
export function holdLimits(
  ctx: Context,
  deploymentId: string,
  busyIn: (queue: string | undefined) => number,
  notice: Notice,
): Promise<void> {
  return whenFree(ctx, deploymentId, async (ctx, loaded, { open, stopped }) => {
    const { deployment, blueprint, revision } = loaded;
    const present = sizesOf(blueprint, revision.spec);
    const lowered = blueprint
      .autoscalers(revision.spec)
      .flatMap(({ queue, limits, floor }) =>
        limits.map((size) => [sizeKey(size), Math.max(floor, busyIn(queue))] as const),
      );
    const sizes = mapValues(Object.fromEntries(lowered), (size, key) => Math.min(size, present[key] ?? size));
    const { budgetHold: earlier } = deployment;
    // Once the limits are held, lowering them further can wait for a person's plan, which may save more.
    if (earlier && isPersonsPlan(open)) return;
    // The budget's plan waits for a person here, so it is not replaced while they look at it.
    if (earlier && stopped && open?.trigger === "budget") return;
    const approved = earlier?.revision ?? revision.number;
    if (!(await scaleTo(ctx, loaded, open, sizes, approved))) return;

    const former = changedSizes(blueprint, revision.spec, withSizes(blueprint, revision.spec, sizes));
    await updateDeployment(ctx.db, deploymentId, {
      budgetHold: { sizes: { ...former, ...earlier?.sizes }, revision: approved },
    });
    if (!earlier) await notifyAbout(ctx, deploymentId, notice);
  });
}

/** Puts the limits back. The notice is sent once they are. */
export function liftLimits(ctx: Context, deploymentId: string, notice: Notice): Promise<void> {
  return whenFree(ctx, deploymentId, async (ctx, loaded, { open, stopped }) => {
    const { deployment, blueprint, revision } = loaded;
    const { budgetHold: hold } = deployment;
    if (!hold || isPersonsPlan(open)) return;
    const restored = withSizes(blueprint, revision.spec, hold.sizes);
    const fits = !blueprint.read(restored, revision.spec).issues.some(isError);
    const neverLowered = stopped && isEqual(restored, revision.spec);
    if (fits && !neverLowered && (await scaleTo(ctx, loaded, open, hold.sizes, hold.revision))) return;
    // A waiting plan to lower the limits is of no use now.
    if (open?.trigger === "budget") await discardOpenPlan(ctx, deploymentId);
    await updateDeployment(ctx.db, deploymentId, { budgetHold: null });
    const whole = fits && isEqual(placedSizes(blueprint, revision.spec, hold.sizes), hold.sizes);
    await notifyAbout(ctx, deploymentId, whole ? notice : { kind: "scaleBackSkipped" });
  });
}
