import { Decimal } from "decimal.js";
import { difference, pick } from "es-toolkit";
import { advisableOf, advisedSpec, isFollowable } from "@/lib/blueprints/advised-spec";
import { atFullScale, hasUnknownLines, type Price } from "@/lib/blueprints/price";
import { accessTo } from "@/lib/identity/accounts/access";
import type { Context } from "@/lib/identity/core/context";
import { addWatches } from "@/lib/monitoring/spot/watches";
import { AppError, invalid } from "@/lib/platform/errors";
import { isError, type Issue } from "@/lib/platform/issues";
import type { Money } from "@/lib/platform/money";
import type { Following } from "@/lib/provisioning/core/following";
import { checkAgainstAccount } from "@/lib/provisioning/deployments/account-checks";
import { unchanged } from "@/lib/provisioning/gate/change";
import { updateDeployment } from "@/lib/provisioning/store/deployments";
import { lockFor } from "@/lib/provisioning/store/template-locks";
import type { NodeRequest } from "../core/node-requests";
import {
  outsideBounds,
  type Follower,
  largestBase,
  openFollower,
  requireWithinLock,
  widest,
} from "../following/bounds";
import type { OpenWorkload } from "../store/open-workload";
import { type NodeAction, requireAtRest } from "./node-action";
import { isReplaceable } from "./remove-nodes";

function monthAtFullScale(price: Price): Money | undefined {
  const [total, other] = hasUnknownLines(price) ? [] : atFullScale(price).totals;
  return total && !other ? { amount: total.monthly, currency: total.currency } : undefined;
}

async function issuesIn(
  follower: Follower,
  bounds: Pick<Following, "instanceTypes" | "zones">,
): Promise<Issue[]> {
  const {
    workload: { blueprint, revision },
    catalog,
  } = follower;
  const [unreachable] = difference(
    bounds.zones,
    (await advisableOf(blueprint).zonesOf(revision.spec, catalog)) ?? [],
  );
  if (unreachable) return [{ path: "zones", code: "notOffered", params: { value: unreachable } }];
  const lacking = Object.entries(outsideBounds(follower, bounds)).filter(([, values]) => values.length > 0);
  if (lacking.length > 0)
    return lacking.map(([path, values]) => ({
      path,
      code: "lacksOwn",
      params: { values: values.join(", ") },
    }));
  // A type that does not exist has no quote, so the limits are left nominal.
  const limits = Object.fromEntries(bounds.instanceTypes.map((type) => [type, 1]));
  const choice = { ...bounds, base: 0, limits };
  const moved = await advisedSpec(blueprint, revision.spec, { choice, nodes: follower.nodes }, catalog);
  const context = { catalog, owned: follower.workload.deployment.resources, running: revision.spec };
  const reading = blueprint.read(moved, revision.spec);
  const { issues } = await checkAgainstAccount(blueprint, reading, context);
  const [fault] = [...issues, ...reading.issues].filter(isError);
  return fault ? [{ ...fault, path: "instanceTypes" }] : [];
}

/** The gate judges the dearest fleet that the advisor could move to, so its approval covers every move. */
export async function followAdvisor(
  ctx: Context,
  workload: OpenWorkload,
  {
    kind: _kind,
    tolerance,
    maxMonthly,
    instanceTypes: types,
    zones: places,
    ...consent
  }: NodeRequest & { kind: "follow" },
): Promise<NodeAction> {
  const { blueprint, account } = workload;
  if (!isFollowable(blueprint)) throw new AppError("notSupported");
  if (!isReplaceable(workload, await workload.controls.nodes())) throw new AppError("notReplaceable");
  const follower = await openFollower(ctx, workload);
  const { present, nodes } = follower;
  const where = {
    instanceTypes: types.length > 0 ? types : present.instanceTypes,
    zones: places.length > 0 ? places : present.zones,
  };
  const issues = await issuesIn(follower, where);
  if (issues.length > 0) throw invalid(issues);

  const [allSpot, allOnDemand] = await Promise.all([
    widest(follower, where, 0),
    widest(follower, where, nodes),
  ]);
  const [cheapest, dearest] = [monthAtFullScale(allSpot.price), monthAtFullScale(allOnDemand.price)];
  if (!cheapest || !dearest) throw invalid([{ path: "instanceTypes", code: "needsPrices" }]);
  const limit = { ...dearest, amount: Decimal.min(maxMonthly ?? Infinity, dearest.amount).toFixed(2) };
  const bounds = { ...where, tolerance, limit };
  const base = await largestBase(follower, bounds);
  if (base === undefined)
    throw invalid([{ path: "maxMonthly", code: "belowCheapest", params: { ...cheapest } }]);
  const result = await widest(follower, where, base);
  const since = (await ctx.clouds.now(accessTo(ctx.vault, account))).toISOString();

  return {
    audit: ["deployment.follow", { ...where, tolerance, limit: { ...limit }, ...consent }],
    summary: { count: nodes, jobs: [], bounds },
    async describe(ctx, deployment) {
      await requireAtRest(ctx, workload, deployment);
      await requireWithinLock(ctx, blueprint, deployment, allSpot.spec);
      return {
        after: { ...(await unchanged(ctx, deployment)).after, ...result },
        lock: await lockFor(ctx, deployment),
        deletes: "nodesToReplace",
      };
    },
    async store({ db, actor }, deployment) {
      const earlier = deployment.following && pick(deployment.following, ["since", "beforeMoves"]);
      const fresh = { since, beforeMoves: {} };
      const following = {
        ...bounds,
        ...fresh,
        ...earlier,
        consent,
        setBy: actor.userId,
        nameTyped: deployment.protected,
      };
      await updateDeployment(db, deployment.id, { following });
      // A type that a move drops from the spec must still be collected, or the advisor could never return to it.
      if (!advisableOf(blueprint).ownHistory)
        await addWatches(db, account.id, deployment.region, where.instanceTypes);
    },
  };
}
