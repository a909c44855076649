import { and, arrayContains, eq, isNotNull, isNull, or } from "drizzle-orm";
import { compact, uniq } from "es-toolkit";
import { CLOUD_PROFILES } from "@/lib/clouds/registry";
import { asSystem, type Context, type Services } from "@/lib/identity/core/context";
import type { Payer } from "@/lib/identity/core/spending";
import { enforcedBudgets } from "@/lib/monitoring/budgets/budget-status";
import type { NamedBudget } from "@/lib/monitoring/budgets/named-budgets";
import { payerOf, weightIn } from "@/lib/monitoring/costs/scope";
import { fleets } from "@/lib/monitoring/tables";
import { ifRefused } from "@/lib/platform/errors";
import { holdLimits, liftLimits } from "@/lib/provisioning/lifecycle/budget-hold";
import { sharesOf } from "@/lib/provisioning/store/allocations";
import { heldTimersWithout } from "@/lib/provisioning/store/deployments";
import { notifyAbout } from "@/lib/provisioning/store/notify";
import { type Deployment, deployments, logins } from "@/lib/provisioning/tables";
import { actInside } from "../actions/action";
import { collectWorkload } from "../collection/collect-workload";
import { nameList } from "../core/name-list";
import { jobsInStates, queueCounts, runningJobs } from "../store/activity";
import { lastSeenNodes, type OpenWorkload, openWorkload } from "../store/open-workload";
import type { BatchJob } from "../tables";

/** Lists the used-up budgets that this payer's spend in the deployment counts in. */
type UsedUp = (payer: Payer) => NamedBudget[];

/**
 * A waiting job would start on the next free node and keep it from being released. E-HPC cannot hold a job back, so it
 * is cancelled. A job that could only run on nodes that are paid for anyway stays.
 */
async function cancelWaitingJobs(
  ctx: Context,
  workload: OpenWorkload,
  own: Payer,
  usedUp: UsedUp,
): Promise<void> {
  const { deployment, blueprint, revision } = workload;
  const nodes = await lastSeenNodes(ctx.db, deployment.id);
  const autoscaled = blueprint.autoscalers(revision.spec).map(({ queue }) => queue);
  const waiting = (await jobsInStates(ctx.db, deployment.id, ["queued"])).filter((job) => !job.cancelled);
  const stoppedBy = (job: BatchJob): NamedBudget | undefined =>
    usedUp(payerOf(job, own)).find((budget) => !usedUp(own).includes(budget)) ??
    (autoscaled.includes(job.queue) && nodes.some(({ group }) => group === job.queue)
      ? usedUp(own)[0]
      : undefined);

  for (const budget of uniq(compact(waiting.map(stoppedBy)))) {
    const jobs = waiting.filter((job) => stoppedBy(job) === budget);
    const asked = jobs.map(({ number }) => number);
    const { numbers = [] } = await actInside(ctx, deployment, {
      audit: ["job.cancel", { numbers: asked, budget: budget.id }],
      call: { kind: "cancelWaitingJobs", numbers: asked },
    });
    const cancelled = jobs.filter(({ number }) => numbers.includes(number));
    if (cancelled.length === 0) continue;
    await notifyAbout(ctx, deployment.id, {
      kind: "jobsCancelled",
      path: `/deployments/${deployment.id}?tab=jobs`,
      params: { count: cancelled.length, numbers: nameList(numbers), ...budgetParams(budget) },
      audience: { people: compact([deployment.ownerId, ...cancelled.map(({ memberId }) => memberId)]) },
    });
  }
}

function budgetParams({ name }: NamedBudget): Record<string, string> {
  return { budget: name, scope: name ? "deployment" : "team" };
}

/** A queue's busy nodes are those that run a job. Without a queue Slipway cannot tell, so every node counts. */
async function busyNodesOf(
  { db }: Services,
  deploymentId: string,
): Promise<(queue: string | undefined) => number> {
  const nodes = await lastSeenNodes(db, deploymentId);
  const jobs = await runningJobs(db, deploymentId);
  const [fleet] = await db.select().from(fleets).where(eq(fleets.deploymentId, deploymentId));
  return (queue) =>
    queue ? queueCounts(queue, nodes, jobs).busy : Math.max(nodes.length, fleet?.wanted ?? 0);
}

/** Picks the budgets that some of the deployment's spend can count in. */
function bindingOn({ deployment, account }: OpenWorkload, budgets: NamedBudget[]): NamedBudget[] {
  const { id, exemption, price } = deployment;
  const currencies = [
    CLOUD_PROFILES[account.cloud].currency(account.details),
    ...(price?.totals ?? []).map((one) => one.currency),
  ];
  return budgets.filter(
    ({ sandbox, rateOf, deploymentId }) =>
      (deploymentId ?? id) === id &&
      sandbox === account.sandbox &&
      currencies.some(rateOf) &&
      !exemption?.guardrails.includes("budget"),
  );
}

/** Tells whether one of these used-up budgets could cancel the deployment's jobs or lower its limits. */
export async function isOverBudget(
  services: Services,
  deployment: Deployment,
  budgets: NamedBudget[],
): Promise<boolean> {
  const workload = budgets.length > 0 ? await openWorkload(services, deployment) : undefined;
  if (!workload) return false;
  const { blueprint, revision } = workload;
  const canGrow = blueprint.workload === "jobs" || blueprint.autoscalers(revision.spec).length > 0;
  return canGrow && bindingOn(workload, budgets).length > 0;
}

async function enforceOn(services: Services, deployment: Deployment, budgets: NamedBudget[]): Promise<void> {
  const { db } = services;
  const { id, teamId, ownerId } = deployment;
  if (deployment.heldTimers.includes("budget")) {
    if (await isOverBudget(services, deployment, budgets)) return;
    await db
      .update(deployments)
      .set({ heldTimers: heldTimersWithout(["budget"]) })
      .where(eq(deployments.id, id));
  }
  const workload = await openWorkload(services, deployment);
  if (!workload) return;
  const { blueprint, revision } = workload;
  const binding = bindingOn(workload, budgets);
  const usedUp: UsedUp = (payer) => binding.filter((budget) => weightIn(budget, id, payer) > 0);
  const own = { ownerId, shares: await sharesOf(db, teamId, id) };
  const ctx = asSystem(services, teamId, ownerId);
  const [budget] = usedUp(own);
  const autoscales = blueprint.autoscalers(revision.spec).length > 0;

  if (budget && autoscales) await collectWorkload(services, id);
  // The limits must come down even if the cluster refuses this.
  if (binding.length > 0 && blueprint.workload === "jobs")
    await cancelWaitingJobs(ctx, workload, own, usedUp).catch(
      ifRefused((problem) =>
        services.log.warn({ problem, deploymentId: id }, "Waiting jobs could not be cancelled"),
      ),
    );

  const users = await db.select().from(logins).where(eq(logins.deploymentId, id));
  const audience = { people: [ownerId, ...users.map(({ userId }) => userId)], role: "admin" as const };
  if (!budget && deployment.budgetHold) await liftLimits(ctx, id, { kind: "budgetLifted", audience });
  if (budget && autoscales)
    await holdLimits(ctx, id, await busyNodesOf(services, id), {
      kind: "budgetHolds",
      params: budgetParams(budget),
      audience,
    });
}

/** Stops the growth of what falls under a blocking budget that is used up, and frees what no longer does. */
export async function enforceBudgets(services: Services, teamId: string): Promise<void> {
  const { db, log } = services;
  const budgets = await enforcedBudgets(db, teamId, new Date());
  const concerned = and(
    eq(deployments.teamId, teamId),
    isNull(deployments.removedAt),
    or(
      isNotNull(budgets.length > 0 ? deployments.liveRevision : deployments.budgetHold),
      arrayContains(deployments.heldTimers, ["budget"]),
    ),
  );
  for (const deployment of await db.select().from(deployments).where(concerned))
    await enforceOn(services, deployment, budgets).catch((err) =>
      log.error({ err, deploymentId: deployment.id }, "A budget could not be enforced"),
    );
}
