import { min } from "date-fns";
import { Decimal } from "decimal.js";
import { and, eq, inArray, isNotNull, isNull, notInArray, sql } from "drizzle-orm";
import { isEqual, pick, sortBy } from "es-toolkit";
import { type FleetPlan, limitsOf, type Shortfall } from "@/lib/blueprints/fleet";
import type { Activity, CloudNode, Interruption } from "@/lib/clouds/monitor";
import { whileAccountExists } from "@/lib/identity/accounts/access";
import type { Services } from "@/lib/identity/core/context";
import { hoursByDay } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { fromNewRow, inBatches, rowsWhere, rowWhere, upsert } from "@/lib/platform/db/rows";
import { type Money, totalIn, totalsOf } from "@/lib/platform/money";
import { claimResources } from "@/lib/provisioning/store/claims";
import { notifyAbout } from "@/lib/provisioning/store/notify";
import { type Deployment, deployments } from "@/lib/provisioning/tables";
import { IDLE_BELOW } from "../alerts/fleet-alerts";
import { dailyUsage, type Fleet, fleets, fleetSamples, nodes } from "../tables";

export interface Planned {
  deployment: Deployment;
  plan: FleetPlan | undefined;
  /** The spec names these instance types. */
  types: string[];
  tags: Record<string, string>;
}

export interface ObservedNode extends CloudNode {
  hourly?: Money;
  /** The node costs this much less than on demand, per hour. */
  saving?: Money;
  cpuUse?: number;
}

export interface FleetObservation extends Planned {
  at: Date;
  sandbox: boolean;
  nodes: ObservedNode[];
  wanted: number;
  /** This is absent if the cloud does not report interruptions. */
  interruptions?: Interruption[];
  activity?: Activity[];
  shortfall?: Shortfall;
}

/** Adds up the usage since the last observation. A fleet is assumed not to change between two of them. */
async function accrueUsage(tx: Db, fleet: Fleet, until: Date): Promise<void> {
  const { teamId, deploymentId, sandbox, rates, wanted, running } = fleet;
  if (wanted + running === 0) return;
  const over = (rate: string, hours: number): string => new Decimal(rate).times(hours).toFixed(8);
  const parts = rates.length > 0 ? rates : [{ currency: null, hourly: "0", saving: "0" }];
  const rows = hoursByDay(fleet.at, until).flatMap(([day, hours]) =>
    parts.map(({ currency, hourly, saving }, index) => ({
      ...{ teamId, deploymentId, day, sandbox, currency },
      estimate: over(hourly, hours),
      saved: over(saving, hours),
      hours: index === 0 ? hours : 0,
    })),
  );
  const sums = Object.fromEntries(
    (["estimate", "saved", "hours"] as const).map((name) => [
      name,
      sql`${dailyUsage[name]} + ${fromNewRow(name)[name]}`,
    ]),
  );
  await inBatches(rows, (batch) =>
    tx
      .insert(dailyUsage)
      .values(batch)
      .onConflictDoUpdate({
        target: [dailyUsage.deploymentId, dailyUsage.day, dailyUsage.currency],
        set: sums,
      }),
  );
}

async function storeNodes(
  tx: Db,
  { deployment, at, nodes: seen, wanted, interruptions }: FleetObservation,
  previous: Fleet | undefined,
  fallbacks: ObservedNode[],
): Promise<void> {
  const own = eq(nodes.deploymentId, deployment.id);
  const ids = seen.map(({ id }) => id);
  const rows = seen.map((node) => ({
    ...node,
    deploymentId: deployment.id,
    hourly: node.hourly?.amount,
    currency: node.hourly?.currency,
    fallback: fallbacks.includes(node),
    ending: node.interruptionNoticed ? ("interrupted" as const) : null,
  }));
  await upsert(tx, nodes, rows, [
    "name",
    "queue",
    "instanceType",
    "billing",
    "hourly",
    "currency",
    "cpuUse",
    "goneAt",
    "leftBehind",
    "ending",
  ]);

  await tx
    .update(nodes)
    .set({
      idleSince: sql`case when cpu_use < ${IDLE_BELOW} then coalesce(idle_since, ${at.toISOString()}) end`,
    })
    .where(
      and(own, isNull(nodes.goneAt), sql`coalesce(cpu_use < ${IDLE_BELOW}, false) = (idle_since is null)`),
    );

  // A missing node is assumed to have gone when the first new node started, or else now.
  const goneAt = min([
    at,
    ...seen.map(({ startedAt }) => startedAt).filter((time) => previous && time > previous.at),
  ]);
  const unexplained = !interruptions && wanted >= (previous?.wanted ?? 0);
  const ending = sql`coalesce(${nodes.ending}, case when ${unexplained} and ${nodes.billing} = 'spot' and not ${nodes.dismissed} then 'lost' else 'removed' end)`;
  await tx
    .update(nodes)
    .set({ goneAt, ending })
    .where(and(own, isNull(nodes.goneAt), notInArray(nodes.id, ids)));

  const reported = (interruptions ?? []).map(({ nodeId }) => nodeId);
  const gone = await rowsWhere(tx, nodes, own, isNotNull(nodes.goneAt), inArray(nodes.id, reported));
  for (const event of interruptions?.filter(({ nodeId }) => gone.some(({ id }) => id === nodeId)) ?? []) {
    await tx
      .update(nodes)
      .set({ goneAt: event.at, ending: "interrupted" })
      .where(and(own, eq(nodes.id, event.nodeId)));
  }
  await claimResources(tx, deployment.id, [...ids, ...deployment.resources.map(({ id }) => id)]);
}

export async function storeFleet(services: Services, observation: FleetObservation): Promise<void> {
  const { deployment, plan, tags, at, sandbox, nodes: seen, wanted, activity } = observation;
  const { id: deploymentId, teamId, accountId, liveRevision: revision } = deployment;
  const nonSpot = sortBy(
    seen.filter(({ billing }) => billing !== "spot"),
    [({ service }) => Number(!service), "startedAt"],
  );
  const fallbacks = nonSpot
    .slice(plan?.onDemand(seen.length) ?? 0)
    .filter(({ billing }) => billing === "onDemand");
  const savings = seen.flatMap(({ saving }) => saving ?? []);
  const rates = totalsOf(seen.flatMap(({ hourly }) => hourly ?? [])).map(({ currency, amount }) => ({
    currency,
    hourly: amount,
    saving: totalIn(currency, savings),
  }));
  const headcount = { wanted, running: seen.length, spot: seen.length - nonSpot.length };

  await whileAccountExists(services, { id: accountId, teamId }, async (services) => {
    const { db } = services;
    await db
      .select({ id: deployments.id })
      .from(deployments)
      .where(eq(deployments.id, deploymentId))
      .for("no key update");
    const previous = await rowWhere(db, fleets, eq(fleets.deploymentId, deploymentId));
    // Two passes can overlap, and the later observation wins.
    if (previous && previous.at > at) return;
    if (previous) await accrueUsage(db, previous, at);
    const reclaimed = and(
      eq(nodes.deploymentId, deploymentId),
      inArray(nodes.ending, ["interrupted", "lost"]),
    );
    const before = await db.$count(nodes, reclaimed);
    await storeNodes(db, observation, previous, fallbacks);
    const count = (await db.$count(nodes, reclaimed)) - before;
    if (count > 0)
      await notifyAbout(services, deploymentId, {
        kind: "interrupted",
        params: { count },
        path: `/deployments/${deploymentId}?tab=nodes`,
      });
    const fleet: Fleet = {
      ...{ deploymentId, teamId, at, revision, sandbox, tags, ...headcount },
      fallbacks: fallbacks.length,
      idle: seen.filter(({ cpuUse = Infinity }) => cpuUse < IDLE_BELOW).length,
      unpriced: seen.filter(({ hourly, billing }) => hourly === undefined && billing !== "subscription")
        .length,
      rates,
      limits: limitsOf(plan?.spotTypes ?? {}),
      activity: activity ?? previous?.activity ?? [],
      shortfall: observation.shortfall ?? null,
    };
    await upsert(db, fleets, [fleet]);
    if (!previous || !isEqual(pick(previous, ["wanted", "running", "spot"]), headcount)) {
      await db
        .insert(fleetSamples)
        .values({ deploymentId, at, ...headcount })
        .onConflictDoNothing();
    }
  });
}
