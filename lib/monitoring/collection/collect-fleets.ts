import { max, subDays, subHours, subMinutes } from "date-fns";
import { Decimal } from "decimal.js";
import { and, eq, gt, isNotNull, isNull, or, sql } from "drizzle-orm";
import { sortBy, uniq } from "es-toolkit";
import { loadBlueprint } from "@/lib/blueprints/registry";
import type { CloudFleet, CloudNode } from "@/lib/clouds/monitor";
import { deployments, revisions } from "@/lib/provisioning/tables";
import { fleets, type SpotMarket } from "../tables";
import { collectMarkets } from "./collect-markets";
import type { CollectionPass } from "./collection-pass";
import { shortfallOf } from "./shortfall";
import { type ObservedNode, type Planned, storeFleet } from "./store-fleet";

const LOAD_MINUTES = 30;
/** ECS keeps its events for seven days. An hour less leaves time for the call to arrive. */
const EVENT_HOURS = 7 * 24 - 1;
const ACTIVITY_DAYS = 7;
const ACTIVITY_ENTRIES = 50;

export async function liveDeployments({ db, account }: CollectionPass): Promise<Planned[]> {
  const rows = await db
    .select({ deployment: deployments, stored: revisions.spec, specVersion: revisions.specVersion })
    .from(deployments)
    .innerJoin(
      revisions,
      and(
        eq(revisions.deploymentId, deployments.id),
        eq(revisions.number, sql`coalesce(${deployments.liveRevision}, ${deployments.appliedRevision})`),
      ),
    )
    .leftJoin(fleets, eq(fleets.deploymentId, deployments.id))
    // A deployment that has stopped is collected once more, to record that its nodes are gone.
    .where(
      and(
        eq(deployments.accountId, account.id),
        or(
          and(isNull(deployments.removedAt), isNotNull(deployments.liveRevision)),
          gt(sql`${fleets.running} + ${fleets.wanted}`, 0),
        ),
      ),
    );
  return Promise.all(
    rows.map(async ({ deployment, stored, specVersion }) => {
      const blueprint = await loadBlueprint(deployment.blueprintId);
      const spec = blueprint.migrate(stored, specVersion);
      const plan =
        deployment.liveRevision && !deployment.removedAt
          ? blueprint.fleet(spec, deployment.resources)
          : undefined;
      return {
        deployment,
        plan: plan?.source.ids.length ? plan : undefined,
        tags: blueprint.tags(spec),
        types: blueprint.limits(spec).instanceTypes,
      };
    }),
  );
}

async function priceNode(
  pass: CollectionPass,
  region: string,
  node: CloudNode,
  markets: SpotMarket[],
): Promise<Omit<ObservedNode, "cpuUse">> {
  const { instanceType, zone, billing } = node;
  const market = markets.find((one) => one.instanceType === instanceType && one.zone === zone);
  if (billing === "subscription") return node;
  if (billing === "spot" && pass.monitor.region(region).spotPrices) {
    if (!market) return node;
    const { price, onDemand, currency } = market;
    const saving = onDemand ? { currency, amount: new Decimal(onDemand).minus(price).toFixed() } : undefined;
    return { ...node, hourly: { currency, amount: price }, saving };
  }
  const quote = await pass.ask("market", () =>
    pass.catalog(region).quote({ instanceType, zoneId: zone, spot: billing === "spot" }),
  );
  return {
    ...node,
    hourly: quote && { currency: quote.currency, amount: quote.instanceAmount ?? quote.amount },
  };
}

/** Reads the region's fleets and the markets that they and the team's watches are in. */
export async function collectRegion(
  pass: CollectionPass,
  region: string,
  planned: Planned[],
  watched: string[],
): Promise<void> {
  const { at } = pass;
  const cloud = pass.monitor.region(region);
  const answers = await Promise.all(
    planned.map(async (one) => {
      const { plan } = one;
      const fleet: CloudFleet | undefined = plan
        ? await pass.ask("fleet", () => cloud.fleet(plan.source))
        : { nodes: [] };
      return fleet ? [{ ...one, fleet }] : [];
    }),
  );
  const seen = answers.flat();
  const all = seen.flatMap(({ fleet }) => fleet.nodes);
  const types = uniq([
    ...watched,
    ...planned.flatMap(({ plan }) => Object.keys(plan?.spotTypes ?? {})),
    ...all.filter(({ billing }) => billing === "spot").map(({ instanceType }) => instanceType),
  ]);
  const markets = cloud.spotPrices ? await collectMarkets(pass, region, types) : [];
  if (seen.length === 0) return;

  // Events can be published late, so each window overlaps the last.
  const from = max([subHours(pass.lastSuccess("interruptions") ?? at, 1), subHours(at, EVENT_HOURS)]);
  const interruptions =
    (await pass.ask("interruptions", () => cloud.interruptions?.({ from, to: at }))) ?? [];
  const workers = all.filter(({ service }) => !service).map(({ id }) => id);
  const load =
    (await pass.ask("load", () => cloud.load?.(workers, { from: subMinutes(at, LOAD_MINUTES), to: at }))) ??
    {};

  for (const { fleet, ...one } of seen) {
    const { plan } = one;
    const activity =
      plan &&
      (await pass.ask("interruptions", () =>
        cloud.activity?.(plan.source, { from: subDays(at, ACTIVITY_DAYS), to: at }),
      ));
    const nodes = await Promise.all(
      fleet.nodes.map(async (node) => ({
        ...(await priceNode(pass, region, node, markets)),
        cpuUse: load[node.id],
      })),
    );
    const wanted = fleet.wanted ?? plan?.wanted ?? 0;
    const observation = {
      ...one,
      at,
      sandbox: pass.account.sandbox,
      nodes,
      wanted,
      shortfall: await shortfallOf(pass, one, { running: nodes.length, wanted }, markets),
      interruptions: cloud.interruptions && interruptions,
      activity: activity && sortBy(activity, ["at"]).slice(-ACTIVITY_ENTRIES),
    };
    await storeFleet(pass, observation).catch((error) => pass.fail("fleet", error));
  }
}
