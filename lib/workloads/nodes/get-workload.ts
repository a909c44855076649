import { max, subDays } from "date-fns";
import { and, desc, eq, gte, inArray, lte, sql } from "drizzle-orm";
import { compact, pick, uniq } from "es-toolkit";
import { map } from "es-toolkit/compat";
import * as z from "zod";
import type { CloudQueue } from "@/lib/clouds/controls";
import { Id, operation } from "@/lib/identity/core/operation";
import type { Role } from "@/lib/identity/core/role-names";
import { HistoryDays } from "@/lib/monitoring/spot/get-fleet";
import type { Problem } from "@/lib/platform/errors";
import { policyOf } from "@/lib/provisioning/guardrails/team-policy";
import { teamDeployment } from "@/lib/provisioning/store/deployments";
import { teamDeploymentsWhere } from "@/lib/provisioning/store/summaries";
import { claims, deployments } from "@/lib/provisioning/tables";
import { queueCounts, runningJobs } from "../store/activity";
import { lastObservation } from "../store/open-workload";
import {
  batchJobs,
  type NodeTask,
  nodeTasks,
  type Observation,
  queueSamples,
  type StoredRequest,
} from "../tables";
import { currentTasks } from "../tasks/tasks";
import { openRequestsOf } from "./node-requests";

export interface QueueView extends CloudQueue {
  busy: number;
  idle: number;
  starting: number;
}

export interface PoolView {
  id: string;
  name: string;
  image: string;
  nodes: number;
  /** These are the versions of the pool's kubelets. */
  versions: string[];
  /** This deployment manages the pool. */
  deploymentId: string | null;
  protected: boolean;
}

export interface TaskView extends Pick<
  NodeTask,
  "id" | "kind" | "state" | "nodes" | "cloudTaskId" | "problem" | "failure" | "upgrade"
> {
  finished: boolean;
  finishedAt: string | null;
  /** The task is given up at this time, unless it makes progress. */
  deadline: string | null;
}

function viewOf(task: NodeTask): TaskView {
  return {
    ...pick(task, ["id", "kind", "state", "nodes", "cloudTaskId", "problem", "failure", "upgrade"]),
    finished: task.finishedAt !== null,
    finishedAt: task.finishedAt?.toISOString() ?? null,
    deadline: task.deadline?.toISOString() ?? null,
  };
}

export interface RequestView extends Pick<StoredRequest, "id" | "request" | "summary" | "reasons"> {
  author: string;
  authorId: string;
  createdAt: string;
  /** This is the lowest role that may approve. */
  approvers: Role;
}

export interface WorkloadView extends Pick<Observation, "gaps" | "rolls" | "apiServerProblem"> {
  seenAt: string | undefined;
  /** This says why the data is no newer. */
  problem: Problem | null;
  jobs: { running: number; queued: number };
  queues: QueueView[];
  version?: string;
  upgrades: string[];
  pools: PoolView[];
  /** This is the latest task. */
  task: TaskView | null;
  /** These tasks are open, or have failed and are not dismissed. */
  tasks: TaskView[];
  /** These node actions wait for an approval. */
  requests: RequestView[];
}

export const getWorkload = operation({
  route: "GET /deployments/{deploymentId}/workload",
  summary: "Get its queues, pools and node tasks, and the age of that data",
  permission: "read",
  input: Id,
  async run(ctx, deploymentId): Promise<WorkloadView> {
    const { db } = ctx;
    const deployment = await teamDeployment(ctx, deploymentId);
    const { id, teamId, accountId } = deployment;
    const { approvers } = await policyOf(db, teamId);
    const { seen, seenAt, problem = null } = (await lastObservation(db, id)) ?? {};
    const { nodes = [], queues = [], controlPlane, gaps, rolls, apiServerProblem } = seen ?? {};
    const jobs = await runningJobs(db, id);
    const [task] = await db
      .select()
      .from(nodeTasks)
      .where(eq(nodeTasks.deploymentId, id))
      .orderBy(desc(nodeTasks.createdAt))
      .limit(1);
    const queued = await db.$count(
      batchJobs,
      and(eq(batchJobs.deploymentId, id), eq(batchJobs.state, "queued")),
    );
    const pools = controlPlane?.pools ?? [];
    const ofAccount = teamDeploymentsWhere(ctx, eq(deployments.accountId, accountId));
    const managers = await db
      .select({ id: deployments.id, protected: deployments.protected, poolId: claims.resourceId })
      .from(claims)
      .innerJoin(deployments, eq(deployments.id, claims.deploymentId))
      .where(and(ofAccount, inArray(claims.resourceId, map(pools, "id"))));

    return {
      ...{ problem, gaps, rolls, apiServerProblem },
      seenAt: seenAt?.toISOString(),
      jobs: { running: jobs.length, queued },
      queues: queues.map((queue) => ({ ...queue, ...queueCounts(queue.name, nodes, jobs) })),
      version: controlPlane?.version,
      upgrades: controlPlane?.upgrades ?? [],
      pools: pools.map((pool) => {
        const own = nodes.filter(({ group }) => group === pool.id);
        const manager = managers.find(({ poolId }) => poolId === pool.id);
        return {
          ...pool,
          nodes: own.length,
          versions: uniq(compact(own.map(({ kubernetes }) => kubernetes?.version))).sort(),
          deploymentId: manager?.id ?? null,
          protected: manager?.protected ?? false,
        };
      }),
      task: task ? viewOf(task) : null,
      tasks: (await currentTasks(db, id)).map(viewOf),
      requests: (await openRequestsOf(db, deployment)).map((stored) => ({
        ...pick(stored, ["id", "request", "summary", "reasons", "author"]),
        authorId: stored.createdBy,
        createdAt: stored.createdAt.toISOString(),
        approvers,
      })),
    };
  },
});

export const getQueueHistory = operation({
  route: "GET /deployments/{deploymentId}/queues/{queue}/history",
  summary: "Get a queue's busy, idle and starting nodes over time",
  permission: "read",
  input: z.object({ deploymentId: z.string(), queue: z.string().max(100), days: HistoryDays }),
  async run(
    ctx,
    { deploymentId, queue, days },
  ): Promise<{ at: string; busy: number; idle: number; starting: number; most: number | null }[]> {
    const { id } = await teamDeployment(ctx, deploymentId);
    const seenAt = (await lastObservation(ctx.db, id))?.seenAt ?? new Date();
    const from = subDays(seenAt, days);
    const own = and(eq(queueSamples.deploymentId, id), eq(queueSamples.queue, queue));
    // A sample holds until the next one.
    const first = sql`coalesce((select max(at) from ${queueSamples} where ${and(own, lte(queueSamples.at, from))}), '-infinity')`;
    const samples = await ctx.db
      .select()
      .from(queueSamples)
      .where(and(own, gte(queueSamples.at, first)))
      .orderBy(queueSamples.at);
    return [...samples, ...samples.slice(-1).map((last) => ({ ...last, at: seenAt }))].map((sample) => ({
      ...pick(sample, ["busy", "idle", "starting", "most"]),
      at: max([sample.at, from]).toISOString(),
    }));
  },
});
