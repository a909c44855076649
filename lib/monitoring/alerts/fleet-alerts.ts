import { Decimal } from "decimal.js";
import { eq, isNotNull, sql } from "drizzle-orm";
import { compact, maxBy } from "es-toolkit";
import type { Services } from "@/lib/identity/core/context";
import type { AlertKind } from "@/lib/identity/core/notification-kinds";
import type { Account } from "@/lib/identity/tables";
import { rowsWhere } from "@/lib/platform/db/rows";
import { type Money, totalsOf } from "@/lib/platform/money";
import { deployments } from "@/lib/provisioning/tables";
import { collections, fleets, spotMarkets } from "../tables";
import { type Condition, reconcile } from "./reconcile";

/** A node counts as idle below this average CPU use, in percent. */
export const IDLE_BELOW = 5;

const NEAR_LIMIT = 0.9;

/** Alerts are judged from stored data, so they stay open while an account does not answer. */
export async function reviewFleetAlerts(services: Services, account: Account, at: Date): Promise<void> {
  const { db } = services;
  const { sandbox } = account;
  const rows = await db
    .select({
      fleet: fleets,
      region: deployments.region,
      zones: sql<string[]>`array(select distinct zone from nodes where nodes.deployment_id = deployments.id)`,
      idleNodes: sql<
        Money[]
      >`(select coalesce(jsonb_agg(jsonb_build_object('amount', hourly::text, 'currency', currency)), '[]') from nodes
        where nodes.deployment_id = deployments.id and gone_at is null and cpu_use < ${IDLE_BELOW} and hourly is not null)`,
    })
    .from(fleets)
    .innerJoin(deployments, eq(deployments.id, fleets.deploymentId))
    .where(eq(deployments.accountId, account.id));
  const markets = await rowsWhere(db, spotMarkets, eq(spotMarkets.accountId, account.id));
  const failing = await rowsWhere(
    db,
    collections,
    eq(collections.accountId, account.id),
    isNotNull(collections.problem),
  );

  const conditions = rows.flatMap(({ fleet, region, zones, idleNodes }) => {
    const [first, ...others] = totalsOf(idleNodes);
    // The alert's sentence has room for one amount.
    const idleHourly = others.length === 0 ? first : undefined;
    const { deploymentId, wanted, running, fallbacks, idle } = fleet;
    const condition = (kind: AlertKind, params: Condition["params"], about?: string): Condition => ({
      kind,
      deploymentId,
      sandbox,
      params,
      about,
    });
    const prices = Object.entries(fleet.limits).map(([instanceType, limit]) => {
      const own = markets.filter(
        (one) =>
          one.region === region &&
          one.instanceType === instanceType &&
          (zones.length === 0 || zones.includes(one.zone)),
      );
      const highest = maxBy(own, ({ price }) => Number(price));
      if (!highest || new Decimal(limit).times(NEAR_LIMIT).gt(highest.price)) return undefined;
      const { price, zone, currency } = highest;
      return condition("priceNearLimit", { instanceType, limit, price, zone, currency }, instanceType);
    });
    return compact([
      ...prices,
      running < wanted && condition("belowTarget", { running, wanted }),
      fallbacks > 0 && condition("stuckOnDemand", { count: fallbacks }),
      idle > 0 &&
        condition("idleNodes", {
          count: idle,
          hourly: idleHourly?.amount ?? "",
          currency: idleHourly?.currency ?? "none",
        }),
    ]);
  });
  if (failing.length > 0)
    conditions.push({
      kind: "accountFailing",
      deploymentId: null,
      sandbox,
      params: { account: account.name },
    });
  await reconcile(services, account.teamId, account.id, conditions, at);
}
