import { Decimal } from "decimal.js";
import { and, eq, gt, inArray, isNotNull, isNull, or, sql } from "drizzle-orm";
import { groupBy } from "es-toolkit";
import { accounts } from "@/lib/identity/tables";
import { dayOf } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { rowsWhere, sumOf } from "@/lib/platform/db/rows";
import { spendingOf } from "@/lib/provisioning/core/setup";
import { inEffectOn } from "@/lib/provisioning/store/allocations";
import { committedCosting, isCommitted } from "@/lib/provisioning/store/costings";
import { allocations, deployments, reservations, runs } from "@/lib/provisioning/tables";
import { billLines, type Fleet, fleets, jobCharges } from "../tables";
import type { Commitment } from "./projection";
import { isBesidesNodes, lastSettledDay } from "./spent";

function completenessOf(
  fleet: Fleet | null,
  liveRevision: number | null,
  billed: boolean,
): Commitment["seen"] {
  if (!fleet || fleet.revision !== liveRevision) return "stale";
  return billed && fleet.unpriced === 0 && fleet.running >= fleet.wanted ? "whole" : "partial";
}

/** Describes the future cost of each deployment that runs, or that is confirmed to. */
export async function commitmentsOf(db: Db, teamId: string, now: Date): Promise<Commitment[]> {
  const rows = await db
    .select({ deployment: deployments, sandbox: accounts.sandbox, committed: runs, fleet: fleets })
    .from(deployments)
    .innerJoin(accounts, eq(accounts.id, deployments.accountId))
    .leftJoin(runs, and(eq(runs.deploymentId, deployments.id), isCommitted()))
    .leftJoin(fleets, eq(fleets.deploymentId, deployments.id))
    .where(
      and(
        eq(deployments.teamId, teamId),
        isNull(deployments.removedAt),
        or(isNotNull(deployments.price), isNotNull(runs.id)),
      ),
    );
  const byDeployment = <Row extends { deploymentId: string | null }>(
    all: Row[],
  ): Partial<Record<string, Row[]>> => groupBy(all, ({ deploymentId }) => deploymentId ?? "");
  const shares = groupBy(
    await rowsWhere(db, allocations, eq(allocations.teamId, teamId), inEffectOn(dayOf(now))),
    ({ subject }) => subject,
  );
  const bills = byDeployment(
    await db
      .select({
        deploymentId: billLines.deploymentId,
        currency: billLines.currency,
        daily: sumOf(billLines.amount, isBesidesNodes(sql`bill_lines`)),
      })
      .from(billLines)
      .where(and(eq(billLines.teamId, teamId), eq(billLines.day, lastSettledDay(now))))
      .groupBy(billLines.deploymentId, billLines.currency),
  );
  const jobs = byDeployment(
    await rowsWhere(db, jobCharges, eq(jobCharges.teamId, teamId), gt(jobCharges.hourly, "0")),
  );
  const ofTeam = db.select({ id: deployments.id }).from(deployments).where(eq(deployments.teamId, teamId));
  const outlays = byDeployment(await rowsWhere(db, reservations, inArray(reservations.deploymentId, ofTeam)));

  const commitments: Commitment[] = [];
  for (const { deployment, sandbox, committed, fleet } of rows) {
    const { id, price, liveRevision } = deployment;
    const { costing, running } = await committedCosting(db, deployment, committed);
    // If the deployment does not run yet, its bills and nodes are from before a destroy and do not count.
    const [billed, nodes] = price ? [bills[id] ?? [], fleet?.rates ?? []] : [[], []];
    commitments.push({
      deploymentId: id,
      sandbox,
      spending: spendingOf(costing, running, shares[id] ?? [], now),
      nodes,
      rest: billed.map((line) => ({ ...line, hourly: new Decimal(line.daily).div(24).toFixed() })),
      seen: completenessOf(fleet, liveRevision, billed.length > 0),
      jobs: jobs[id] ?? [],
      outlays: outlays[id] ?? [],
    });
  }
  return commitments;
}
