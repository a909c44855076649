import { subHours } from "date-fns";
import { and, desc, eq, getTableColumns, gt, isNull, sql } from "drizzle-orm";
import { pick } from "es-toolkit";
import { HOURS_PER_MONTH } from "@/lib/blueprints/price";
import { asSystem, type Context, type Services } from "@/lib/identity/core/context";
import { Id, NoInput, operation } from "@/lib/identity/core/operation";
import { accounts } from "@/lib/identity/tables";
import { upsert } from "@/lib/platform/db/rows";
import { AppError, ifRefused } from "@/lib/platform/errors";
import type { SpendCurrency } from "@/lib/platform/money";
import { toDeployment } from "@/lib/provisioning/access/relations";
import { planDeployment } from "@/lib/provisioning/deployments/plan-deployment";
import type { StartedRun } from "@/lib/provisioning/runs/start-run";
import { teamDeploymentsWhere } from "@/lib/provisioning/store/summaries";
import { deployments } from "@/lib/provisioning/tables";
import { fleets, savings } from "../tables";
import { getAdvice } from "./get-advice";

const REVIEWED_PER_ACCOUNT = 10;
const REVIEW_HOURS = 6;
/** A smaller saving is within what a market moves in a week. */
const MIN_SAVING_SHARE = 0.05;
const LISTED = 5;

export interface Saving extends SpendCurrency {
  deploymentId: string;
  name: string;
  monthly: string;
}

async function monthlySaving(
  ctx: Context,
  deploymentId: string,
  running: number,
): Promise<{ monthly: string; currency: string }> {
  const { rows, asked, currency = "" } = await getAdvice(ctx, { deploymentId, proof: false });
  const [advised, own] = ["advised", "own"].map((name) => rows.find((row) => row.name === name));
  if (!advised || !own) return { monthly: "0", currency };
  const isBetter =
    advised.missing <= asked.tolerance / 100 && advised.cost <= own.cost * (1 - MIN_SAVING_SHARE);
  // An autoscaled fleet saves only on the nodes that run.
  const monthly =
    ((own.cost - advised.cost) / own.hours) * HOURS_PER_MONTH * Math.min(1, running / asked.nodes);
  return { monthly: isBetter ? monthly.toFixed(2) : "0", currency };
}

/** Asks the advisor about the account's most expensive fleets now and then, so that the overview need not. */
export async function reviewSavings(services: Services, accountId: string): Promise<void> {
  const { db } = services;
  const costliest = await db
    .select({
      ...pick(getTableColumns(deployments), ["id", "teamId", "ownerId", "liveRevision"]),
      running: fleets.running,
      last: { at: savings.at, revision: savings.revision },
    })
    .from(fleets)
    .innerJoin(deployments, eq(deployments.id, fleets.deploymentId))
    .leftJoin(savings, eq(savings.deploymentId, deployments.id))
    .where(
      and(
        eq(deployments.accountId, accountId),
        eq(deployments.status, "ready"),
        isNull(deployments.removedAt),
        sql`${fleets.rates} <> '[]'`,
      ),
    )
    .orderBy(desc(sql`(${fleets.rates} #>> '{0,hourly}')::numeric`))
    .limit(REVIEWED_PER_ACCOUNT);
  for (const { id: deploymentId, teamId, ownerId, liveRevision, running, last } of costliest) {
    if (last?.revision === liveRevision && last.at > subHours(new Date(), REVIEW_HOURS)) continue;
    const saving = await monthlySaving(asSystem(services, teamId, ownerId), deploymentId, running).catch(
      ifRefused(() => ({ monthly: "0", currency: "" })),
    );
    await upsert(db, savings, [{ ...saving, deploymentId, at: new Date(), revision: liveRevision ?? 0 }]);
  }
}

export const listSavings = operation({
  route: "GET /savings",
  summary: "List the largest savings that the advisor sees",
  permission: "read",
  input: NoInput,
  async run(ctx): Promise<Saving[]> {
    return ctx.db
      .select({
        deploymentId: deployments.id,
        name: deployments.name,
        monthly: savings.monthly,
        currency: savings.currency,
        sandbox: accounts.sandbox,
      })
      .from(savings)
      .innerJoin(
        deployments,
        and(eq(deployments.id, savings.deploymentId), eq(deployments.liveRevision, savings.revision)),
      )
      .innerJoin(accounts, eq(accounts.id, deployments.accountId))
      .where(teamDeploymentsWhere(ctx, gt(savings.monthly, "0")))
      .orderBy(accounts.sandbox, desc(savings.monthly))
      .limit(LISTED);
  },
});

export const planAdvice = operation({
  route: "POST /deployments/{deploymentId}/advice",
  summary: "Plan what the advisor proposes for a deployment",
  permission: "deploy",
  relation: toDeployment("edit"),
  input: Id,
  async run(ctx, deploymentId): Promise<StartedRun> {
    const { change } = await getAdvice(ctx, { deploymentId, proof: false });
    if (!change) throw new AppError("noAdvice");
    return planDeployment(ctx, change);
  },
});
