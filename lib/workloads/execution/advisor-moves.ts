import { and, desc, eq, isNull } from "drizzle-orm";
import { isEqual, pick, uniq } from "es-toolkit";
import { type Context, inTransaction } from "@/lib/identity/core/context";
import { type Move, nextMove, WINDOW_HOURS } from "@/lib/monitoring/advisor/next-move";
import { swapBatchOf } from "@/lib/monitoring/advisor/replay";
import { fleets, nodes } from "@/lib/monitoring/tables";
import { rowWhere } from "@/lib/platform/db/rows";
import { AppError, invalid } from "@/lib/platform/errors";
import { isError } from "@/lib/platform/issues";
import type { Following } from "@/lib/provisioning/core/following";
import { startRun } from "@/lib/provisioning/runs/start-run";
import { lockDeployment } from "@/lib/provisioning/store/deployments";
import { updateFollowing, valuesBeforeMoves } from "@/lib/provisioning/store/following";
import { saveRevision, specWithSecrets } from "@/lib/provisioning/store/revisions";
import { lockOpenRun } from "@/lib/provisioning/store/runs";
import { type Deployment } from "@/lib/provisioning/tables";
import { changedFields } from "@/lib/spec/changed-fields";
import { balanceOf } from "../following/balance";
import { outsideBounds, type Follower, largestBase, movedSpec, requireWithinLock } from "../following/bounds";
import { historyWithin, marketsWithin } from "../following/markets";
import { poolRoll } from "../nodes/roll";
import { actOnStandingApproval } from "./standing-approval";

/** Someone may have changed the bounds or turned the advisor off while it was deciding. */
function requireSameBounds({ following: stored }: Deployment, following: Following): void {
  const keys = ["tolerance", "instanceTypes", "zones", "limit", "consent"] as const;
  if (!stored || !isEqual(pick(stored, keys), pick(following, keys))) throw new AppError("editConflict");
}

/** The run has a standing approval, because it keeps to the bounds. The gate checks its price against them. */
async function startMove(
  ctx: Context,
  follower: Follower,
  following: Following,
  { choice, reason, missing }: Move,
  balance: number,
): Promise<void> {
  const {
    blueprint,
    revision: base,
    deployment: { id: deploymentId },
  } = follower.workload;
  const present = specWithSecrets(ctx.vault, blueprint, base);
  const { values, issues } = blueprint.read(await movedSpec(follower, present, choice), base.spec);
  if (issues.some(isError)) throw invalid(issues.filter(isError));
  const moved = changedFields(values, present);
  if (moved.length === 0) return;
  const params = {
    reason,
    missing,
    balance,
    base: choice.base,
    types: choice.instanceTypes.join(", "),
    zones: choice.zones.join(", "),
  };

  await inTransaction(ctx, async (ctx) => {
    const deployment = await lockDeployment(ctx, deploymentId);
    requireSameBounds(deployment, following);
    const open = await lockOpenRun(ctx.db, deploymentId);
    if (deployment.appliedRevision !== base.number || (open && open.trigger !== "advisor"))
      throw new AppError("editConflict");
    await requireWithinLock(ctx, blueprint, deployment, values);
    const beforeMoves = {
      ...Object.fromEntries(moved.map((name) => [name, base.spec[name] ?? null])),
      ...(await valuesBeforeMoves(ctx.db, deployment)),
    };
    const revision = await saveRevision(ctx, deploymentId, blueprint, values, base);
    await startRun(ctx, {
      deploymentId,
      revision,
      kind: "deploy",
      trigger: "advisor",
      standing: { revision },
      reason: { path: "", code: "advisorMove", params },
    });
    await updateFollowing(ctx.db, deploymentId, { beforeMoves });
  });
}

export async function decide(
  ctx: Context,
  follower: Follower,
  following: Following,
  now: Date,
): Promise<void> {
  const { workload, nodes, allZones, present } = follower;
  const maxBase = await largestBase(follower, following);
  if (maxBase === undefined || Object.values(outsideBounds(follower, following)).flat().length > 0)
    throw new AppError("beyondBounds");
  const { history, knownHours } = await historyWithin(ctx.db, follower, following, now);
  if (history.markets.length === 0) throw new AppError("noAdvice");
  const { allowed, missed } = await balanceOf(ctx.db, workload.deployment.id, following, now);
  const zones = allZones ? uniq(history.markets.map(({ zone }) => zone)) : present.zones;
  const need = { nodes, tolerance: following.tolerance / 100, allZones, maxBase };
  const move = nextMove(history, need, { balance: allowed - missed, present: { ...present, zones } });
  // Every market looks safe until it has been watched for a while.
  if (move && (move.reason !== "cheaper" || knownHours >= WINDOW_HOURS))
    await startMove(ctx, follower, following, move, allowed - missed);
}

/** A pool keeps its on-demand nodes when its base is lowered, so they are rolled. Spot replaces a group's by itself. */
export async function rollSurplus(
  ctx: Context,
  { workload, present }: Follower,
  following: Following,
): Promise<void> {
  const { deployment, controls } = workload;
  if (!controls.kubernetes) return;
  const fleet = await rowWhere(ctx.db, fleets, eq(fleets.deploymentId, deployment.id));
  const surplus = await ctx.db
    .select({ id: nodes.id })
    .from(nodes)
    .where(and(eq(nodes.deploymentId, deployment.id), eq(nodes.billing, "onDemand"), isNull(nodes.goneAt)))
    .orderBy(desc(nodes.startedAt))
    .limit(fleet?.fallbacks ?? 0);
  if (
    surplus.length === 0 ||
    (await marketsWithin(ctx.db, deployment, present)).every(({ stock }) => stock === "soldOut")
  )
    return;
  const all = await controls.nodes();
  const old = all.filter(({ id }) => surplus.some((node) => node.id === id));
  if (old.length === 0) return;
  const rolling = { ...following.consent, batchSize: swapBatchOf(all.length), surge: true, wholePool: false };
  const roll = await poolRoll(ctx, workload, old, all, rolling);
  const describe: typeof roll.describe = (ctx, locked) => {
    requireSameBounds(locked, following);
    return roll.describe(ctx, locked);
  };
  await actOnStandingApproval(ctx, deployment, { ...roll, describe }, following);
}
