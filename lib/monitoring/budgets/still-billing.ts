import { addHours } from "date-fns";
import { and, eq, inArray, isNull, sql, type SQL } from "drizzle-orm";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { accounts } from "@/lib/identity/tables";
import type { Db } from "@/lib/platform/db/connection";
import { sharesOf } from "@/lib/provisioning/store/allocations";
import { deployments } from "@/lib/provisioning/tables";
import { type Commitment, projectedCost } from "../costs/projection";
import { type BudgetScope, weightIn } from "../costs/scope";

/** This is what a deployment goes on costing a budget that is used up. */
export interface StillBilling {
  deploymentId: string;
  name: string;
  /** This counts the manager, login and master nodes. */
  serviceNodes: number;
  workerNodes: number;
  storage: boolean;
  /** This is the budget's share of the cost. It is null if the price is unknown. */
  hourly: string | null;
}

export async function stillBillingUnder(
  db: Db,
  scope: BudgetScope,
  commitments: Commitment[],
  now: Date,
): Promise<StillBilling[]> {
  const nodesThat = (kind: SQL): SQL<number> =>
    sql`(select count(*) from nodes where nodes.deployment_id = deployments.id and gone_at is null and ${kind})`.mapWith(
      Number,
    );
  const rows = await db
    .select({
      deployment: deployments,
      serviceNodes: nodesThat(sql`service`),
      workerNodes: nodesThat(sql`not service`),
    })
    .from(deployments)
    .innerJoin(accounts, eq(accounts.id, deployments.accountId))
    .where(
      and(
        eq(deployments.teamId, scope.teamId),
        eq(accounts.sandbox, scope.sandbox),
        isNull(deployments.removedAt),
        inArray(deployments.status, ["ready", "incomplete", "storageKept"]),
      ),
    )
    .orderBy(deployments.name);

  const billing = [];
  for (const { deployment, ...counts } of rows) {
    const { id, teamId, name, ownerId, blueprintId, resources, price } = deployment;
    const commitment = commitments.find(({ deploymentId }) => deploymentId === id);
    const hourly = commitment && projectedCost(scope, commitment, { now, from: now, to: addHours(now, 1) });
    const unpriced =
      !price?.totals.length && weightIn(scope, id, { ownerId, shares: await sharesOf(db, teamId, id) }) > 0;
    if (!hourly?.gt(0) && !unpriced) continue;
    const { resourceTypes } = await loadBlueprint(blueprintId);
    const storage = resources.some(({ type }) => resourceTypes[type]?.holdsData);
    billing.push({
      deploymentId: id,
      name,
      ...counts,
      storage,
      hourly: hourly?.gt(0) ? hourly.toFixed(4) : null,
    });
  }
  return billing;
}
