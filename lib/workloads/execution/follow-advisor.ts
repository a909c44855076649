import { addHours } from "date-fns";
import { and, desc, eq, inArray, isNotNull, isNull, sql } from "drizzle-orm";
import { isEqual, union, uniq } from "es-toolkit";
import { advisableOf } from "@/lib/blueprints/advised-spec";
import { accessTo } from "@/lib/identity/accounts/access";
import { type Context, inTransaction, type Services } from "@/lib/identity/core/context";
import { DECISION_HOURS, type Move, nextMove, WINDOW_HOURS } from "@/lib/monitoring/advisor/follow";
import { type History, swapBatchOf } from "@/lib/monitoring/advisor/replay";
import { inRegion } from "@/lib/monitoring/collection/collect-markets";
import { historyOf, ownHistoryOf } from "@/lib/monitoring/spot/history";
import { fleets, nodes, type SpotMarket, spotMarkets } from "@/lib/monitoring/tables";
import { hoursBetween } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { rowsWhere, rowWhere } from "@/lib/platform/db/rows";
import { AppError, ifRefused, invalid } from "@/lib/platform/errors";
import { isError } from "@/lib/platform/issues";
import { hasRelation } from "@/lib/provisioning/access/relations";
import type { Following } from "@/lib/provisioning/core/following";
import { startRun } from "@/lib/provisioning/runs/start-run";
import { lockDeployment } from "@/lib/provisioning/store/deployments";
import { notifyAbout } from "@/lib/provisioning/store/notify";
import { saveRevision, specWithSecrets } from "@/lib/provisioning/store/revisions";
import { lockOpenRun } from "@/lib/provisioning/store/runs";
import { type Deployment, deployments } from "@/lib/provisioning/tables";
import { balanceOf } from "../following/balance";
import { beyond, type Follower, largestBase, movedSpec, openFollower } from "../following/bounds";
import { poolRoll } from "../nodes/roll";
import { type OpenWorkload, openWorkload } from "../store/open-workload";
import { currentTasks } from "../tasks/tasks";
import { actOnStandingApproval, onBehalfOf } from "./standing-approval";

/** Something else is changing the deployment, so the advisor comes back after the next collection. */
const BUSY = ["runInProgress", "taskInProgress", "editConflict"];

/** Merges into what is stored, so that it brings back nothing that someone has turned off meanwhile. */
async function note(
  db: Db,
  id: string,
  changes: Partial<Following>,
  cleared: (keyof Following)[] = [],
): Promise<void> {
  const merged = sql`(${deployments.following} || ${JSON.stringify(changes)}::text::jsonb)`;
  const following = cleared.reduce((rest, key) => sql`${rest} - ${key}::text`, merged);
  await db.update(deployments).set({ following }).where(eq(deployments.id, id));
}

function marketsWithin(
  db: Db,
  { accountId, region }: Deployment,
  { instanceTypes, zones }: Pick<Following, "instanceTypes" | "zones">,
): Promise<SpotMarket[]> {
  const { instanceType, zone, onDemand } = spotMarkets;
  return rowsWhere(
    db,
    spotMarkets,
    inRegion(spotMarkets, accountId, region),
    inArray(instanceType, instanceTypes),
    inArray(zone, zones),
    isNotNull(onDemand),
  );
}

/** Gives the history of the allowed markets, and for how many hours the stock of all of them is known. */
async function historyWithin(
  db: Db,
  { workload, catalog }: Follower,
  following: Following,
  now: Date,
): Promise<{ history: History; knownHours: number }> {
  const { blueprint, deployment } = workload;
  if (!advisableOf(blueprint).ownHistory) {
    const { history, stockSince } = await historyOf(db, await marketsWithin(db, deployment, following));
    const hours = following.instanceTypes.map((type) => hoursBetween(stockSince[type] ?? now, now));
    return { history, knownHours: Math.min(...hours) };
  }
  const { edges, markets } = (await ownHistoryOf(db, deployment.id, catalog)).history;
  return {
    history: {
      edges,
      markets: markets.filter(({ instanceType }) => following.instanceTypes.includes(instanceType)),
    },
    knownHours: (edges.at(-1) ?? 0) - (edges[0] ?? 0),
  };
}

/** The run has a standing approval, because it keeps to the bounds. The gate checks its price against them. */
async function startMove(
  ctx: Context,
  follower: Follower,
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
  const moved = union(Object.keys(values), Object.keys(present)).filter(
    (name) => !isEqual(values[name], present[name]),
  );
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
    const { following, appliedRevision } = await lockDeployment(ctx, deploymentId);
    const open = await lockOpenRun(ctx.db, deploymentId);
    if (!following || appliedRevision !== base.number || (open && open.trigger !== "advisor"))
      throw new AppError("editConflict");
    const revision = await saveRevision(ctx, deploymentId, blueprint, values, base);
    await startRun(ctx, {
      ...{ deploymentId, revision, kind: "deploy", trigger: "advisor", standing: { revision } },
      reason: { path: "", code: "advisorMove", params },
    });
    await note(ctx.db, deploymentId, { movedFields: union(following.movedFields, moved) });
  });
}

async function decide(ctx: Context, follower: Follower, following: Following, now: Date): Promise<void> {
  const { workload, nodes, allZones, present } = follower;
  const maxBase = await largestBase(follower, following);
  if (maxBase === undefined || Object.values(beyond(follower, following)).flat().length > 0)
    throw new AppError("beyondBounds");
  const { history, knownHours } = await historyWithin(ctx.db, follower, following, now);
  if (history.markets.length === 0) throw new AppError("noAdvice");
  const { allowed, missed } = await balanceOf(ctx.db, workload.deployment.id, following, now);
  const zones = allZones ? uniq(history.markets.map(({ zone }) => zone)) : present.zones;
  const need = { nodes, tolerance: following.tolerance / 100, allZones, maxBase };
  const move = nextMove(history, need, { balance: allowed - missed, present: { ...present, zones } });
  // Every market looks safe until it has been watched for a while.
  if (move && (move.reason !== "cheaper" || knownHours >= WINDOW_HOURS))
    await startMove(ctx, follower, move, allowed - missed);
}

/** A pool keeps its on-demand nodes when its base is lowered, so they are rolled. Spot replaces a group's by itself. */
async function rollSurplus(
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
  await actOnStandingApproval(ctx, deployment, await poolRoll(ctx, workload, old, all, rolling), {
    named: following.named,
  });
}

async function takeTurn(
  services: Services,
  workload: OpenWorkload,
  following: Following,
  now: Date,
): Promise<void> {
  const { db } = services;
  const { deployment } = workload;
  const ctx = await onBehalfOf(services, deployment.teamId, following.setBy);
  if (!(await hasRelation(ctx, deployment, "own"))) throw new AppError("followerGone");
  const follower = await openFollower(services, workload);
  if (following.rollDue) {
    await rollSurplus(ctx, follower, following);
    return note(db, deployment.id, {}, ["rollDue", "problem"]);
  }
  await decide(ctx, follower, following, now);
  await note(db, deployment.id, { decidedAt: now.toISOString(), rollDue: true });
}

/** The advisor waits until nothing else is going on, and the nodes have been seen since the last apply. */
async function isAtRest(db: Db, { id, liveRevision }: Deployment): Promise<boolean> {
  const open = await lockOpenRun(db, id);
  const fleet = await rowWhere(db, fleets, eq(fleets.deploymentId, id));
  const busy = (await currentTasks(db, id)).some(({ finishedAt }) => !finishedAt);
  return (
    !busy &&
    fleet?.revision === liveRevision &&
    (!open || (open.trigger === "advisor" && open.status === "planned"))
  );
}

async function follow(services: Services, deployment: Deployment, following: Following): Promise<void> {
  const { db, clouds, vault } = services;
  const workload = await openWorkload(services, deployment);
  if (!workload) return;
  const now = await clouds.now(accessTo(vault, workload.account));
  const isDue =
    following.rollDue || !following.decidedAt || addHours(following.decidedAt, DECISION_HOURS) <= now;
  if (!isDue || !(await isAtRest(db, deployment))) return;
  await takeTurn(services, workload, following, now).catch(
    ifRefused(async (problem) => {
      if (BUSY.includes(problem.code)) return;
      await note(db, deployment.id, { problem, decidedAt: now.toISOString() }, ["rollDue"]);
      if (problem.code !== following.problem?.code)
        await notifyAbout(services, deployment.id, {
          kind: "advisorStuck",
          path: `/spot/advisor?deploymentId=${deployment.id}`,
        });
    }),
  );
}

/** This runs after each collection. A fleet gets a decision every six hours, and then the roll that it may need. */
export async function followAdvisorIn(services: Services, accountId: string): Promise<void> {
  const { accountId: account, status, following, removedAt } = deployments;
  for (const deployment of await rowsWhere(
    services.db,
    deployments,
    eq(account, accountId),
    eq(status, "ready"),
    isNotNull(following),
    isNull(removedAt),
  ))
    if (deployment.following)
      await follow(services, deployment, deployment.following).catch((err) =>
        services.log.error({ err, deploymentId: deployment.id }, "The advisor failed unexpectedly"),
      );
}
