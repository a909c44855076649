import { difference } from "es-toolkit";
import { advisableOf, advisedSpec } from "@/lib/blueprints/advised-spec";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import type { Choice } from "@/lib/blueprints/fleet";
import { priceOf } from "@/lib/blueprints/quote-price";
import type { Catalog } from "@/lib/clouds/types";
import { catalogFor } from "@/lib/identity/accounts/catalog";
import type { Context, Services } from "@/lib/identity/core/context";
import { basesFor } from "@/lib/monitoring/advisor/advise";
import { AppError } from "@/lib/platform/errors";
import type { JsonObject } from "@/lib/platform/json";
import { type FollowingBounds, isWithin } from "@/lib/provisioning/core/following";
import type { Priced } from "@/lib/provisioning/core/setup";
import { sizesOf, withSizes } from "@/lib/provisioning/core/sizes";
import { lockFor, withinLock } from "@/lib/provisioning/store/template-locks";
import type { Deployment } from "@/lib/provisioning/tables";
import { lastSeenNodes, type OpenWorkload } from "../store/open-workload";

/** This is a fleet as the advisor sees it. */
export interface Follower {
  workload: OpenWorkload;
  catalog: Catalog;
  /** For a fleet that autoscales, these are the nodes that run. */
  nodes: number;
  present: Choice;
  /** The advisor cannot choose among the zones. */
  allZones: boolean;
}

export async function openFollower(services: Services, workload: OpenWorkload): Promise<Follower> {
  const {
    blueprint,
    account,
    deployment,
    revision: { spec },
    plan,
  } = workload;
  const advisable = advisableOf(blueprint);
  const catalog = catalogFor(services, account, deployment.region);
  const own = await advisable.choiceOf(spec, catalog);
  if (!own) throw new AppError("notAdvisable");
  const running = (await lastSeenNodes(services.db, deployment.id)).length;
  const nodes = (blueprint.autoscalers(spec).length > 0 && running) || own.nodes;
  const allZones = Boolean(advisable.ownHistory || advisable.keepsZones?.(spec));
  return { workload, catalog, nodes, allZones, present: { ...own.choice, base: plan.onDemand(nodes) } };
}

/** Lists the types and zones that the spec uses and the bounds lack. */
export function outsideBounds(
  { present }: Follower,
  bounds: Pick<Choice, "instanceTypes" | "zones">,
): Pick<Choice, "instanceTypes" | "zones"> {
  return {
    instanceTypes: difference(present.instanceTypes, bounds.instanceTypes),
    zones: difference(present.zones, bounds.zones),
  };
}

/** A move changes how the nodes are bought, and never how many there are. Each limit is the on-demand price. */
export async function movedSpec(
  { workload: { blueprint }, catalog, nodes }: Follower,
  spec: JsonObject,
  choice: Choice,
): Promise<JsonObject> {
  const limits = choice.instanceTypes.map(async (instanceType) => {
    const quote = await catalog.quote({ instanceType, spot: false });
    return [instanceType, Number(quote?.instanceAmount ?? quote?.amount ?? 0)] as const;
  });
  const priced = { ...choice, limits: Object.fromEntries(await Promise.all(limits)) };
  const advised = await advisedSpec(blueprint, spec, { choice: priced, nodes }, catalog);
  return withSizes(blueprint, advised, sizesOf(blueprint, spec));
}

/** Prices the fleet with every allowed type and zone. */
export async function widest(
  follower: Follower,
  { instanceTypes, zones }: Pick<Choice, "instanceTypes" | "zones">,
  base: number,
): Promise<Priced> {
  const { blueprint, revision } = follower.workload;
  const moved = await movedSpec(follower, revision.spec, { instanceTypes, zones, base });
  const spec = blueprint.read(moved, revision.spec).values;
  return { spec, price: await priceOf(blueprint, spec, follower.catalog) };
}

/** Finds the largest on-demand base that keeps to the price, if any does. */
export async function largestBase(follower: Follower, bounds: FollowingBounds): Promise<number | undefined> {
  for (const base of basesFor(follower.nodes).toReversed())
    if (isWithin((await widest(follower, bounds, base)).price, bounds.limit)) return base;
  return undefined;
}

/** A move has a standing approval, for which the gate skips the template's lock. So that is checked here. */
export async function requireWithinLock(
  ctx: Context,
  blueprint: Blueprint,
  deployment: Deployment,
  spec: JsonObject,
): Promise<void> {
  const lock = await lockFor(ctx, deployment);
  if (lock) withinLock(blueprint, lock, { ...deployment, spec });
}
