import { sql } from "drizzle-orm";
import {
  boolean,
  date,
  doublePrecision,
  index,
  integer,
  jsonb,
  pgTable,
  primaryKey,
  text,
  timestamp,
  uniqueIndex,
  uuid,
} from "drizzle-orm/pg-core";
import type {
  CloudQueue,
  ClusterUser,
  ControlPlane,
  GroupRoll,
  KubernetesNode,
  SchedulerGap,
  WorkerNode,
} from "@/lib/clouds/controls";
import { authored, ownedByTeam, users } from "@/lib/identity/tables";
import { idAndCreatedAt, idOf, withTimeZone } from "@/lib/platform/db/tables";
import type { Problem } from "@/lib/platform/errors";
import type { ApprovalReason } from "@/lib/provisioning/core/policy";
import { costCentres, deployments, ownedByDeployment } from "@/lib/provisioning/tables";
import type { CallResult, CloudCall } from "./core/cloud-calls";
import type { JobState, TaskKind } from "./core/names";
import type { NodeRequest, NodeSummary } from "./core/node-requests";

export interface SeenNode extends WorkerNode {
  kubernetes?: KubernetesNode;
}

/** What a deployment held when it was last seen. */
export interface Observation {
  nodes: SeenNode[];
  queues?: CloudQueue[];
  users?: ClusterUser[];
  gaps?: SchedulerGap[];
  controlPlane?: ControlPlane;
  rolls?: GroupRoll[];
  /** Why the Kubernetes API server told nothing. */
  apiServerProblem?: Problem;
}

export const workloads = pgTable("workloads", {
  deploymentId: idOf(deployments).primaryKey(),
  seenAt: timestamp(withTimeZone),
  seen: jsonb().$type<Observation>().notNull(),
  /** Why it has not been seen since. */
  problem: jsonb().$type<Problem>(),
  /** The ended jobs that were submitted before this are stored. */
  jobsUpTo: timestamp(withTimeZone),
  /** When its jobs were last charged to their payers. */
  chargedAt: timestamp(withTimeZone),
});

/** Jobs name their nodes by host name, which a later node can have again. */
export const hosts = pgTable(
  "hosts",
  {
    ...ownedByDeployment,
    id: text().notNull(),
    name: text().notNull(),
    cores: integer(),
    startedAt: timestamp(withTimeZone).notNull(),
    /** For one that is known only from its jobs and its bill: when its last job ended. It starts with its first. */
    endedAt: timestamp(withTimeZone),
  },
  (table) => [primaryKey({ columns: [table.deploymentId, table.id] })],
);

export const batchJobs = pgTable(
  "batch_jobs",
  {
    id: uuid().primaryKey().defaultRandom(),
    ...ownedByDeployment,
    /** A cluster that replaces another numbers its jobs afresh. */
    clusterId: text().notNull(),
    number: text().notNull(),
    name: text().notNull(),
    user: text("user_name").notNull(),
    /** Whose job it is, and who pays for it. What is null follows the deployment. */
    memberId: idOf(users),
    costCentreId: idOf(costCentres),
    queue: text().notNull(),
    state: text().$type<JobState>().notNull(),
    /** Someone has asked for its end. E-HPC reports that as any other end. */
    cancelled: boolean().notNull().default(false),
    hosts: jsonb().$type<string[]>().notNull(),
    cores: integer().notNull(),
    /** Its time limit, if it was submitted here with one. */
    minutes: integer(),
    submittedAt: timestamp(withTimeZone).notNull(),
    startedAt: timestamp(withTimeZone),
    endedAt: timestamp(withTimeZone),
  },
  ({ deploymentId, submittedAt, id, ...table }) => [
    uniqueIndex("batch_jobs_number").on(deploymentId, table.clusterId, table.number),
    index("batch_jobs_newest").on(deploymentId, submittedAt, id),
    index("batch_jobs_user").on(deploymentId, table.user, submittedAt, id),
    index("batch_jobs_queue").on(deploymentId, table.queue, submittedAt, id),
    index("batch_jobs_state").on(deploymentId, table.state, submittedAt, id),
    index("batch_jobs_ended").on(deploymentId, table.endedAt),
  ],
);

/** How much of a node a job or namespace held on a day, in hours of the whole node. */
export const nodeUse = pgTable(
  "node_use",
  {
    ...ownedByDeployment,
    /** A job's id or a namespace. Empty for time in which the API server told nothing. */
    consumer: text("holder").notNull(),
    nodeId: text().notNull(),
    day: date().notNull(),
    hours: doublePrecision().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.deploymentId, table.consumer, table.nodeId, table.day] }),
    index("node_use_day").on(table.deploymentId, table.day),
  ],
);

/** A row for each change. */
export const queueSamples = pgTable(
  "queue_samples",
  {
    ...ownedByDeployment,
    queue: text().notNull(),
    at: timestamp(withTimeZone).notNull(),
    busy: integer().notNull(),
    idle: integer().notNull(),
    starting: integer().notNull(),
    most: integer(),
  },
  (table) => [primaryKey({ columns: [table.deploymentId, table.queue, table.at] })],
);

export interface TaskNode {
  id: string;
  name: string;
  stage: "waiting" | "draining" | "removing" | "replacing" | "done";
  /** The pods that a disruption budget keeps on it. */
  refused?: string[];
  /** The pods that have been told to end, and are still on it. */
  terminating?: string[];
  /** The ids of its pods' controllers. */
  controllers?: string[];
  /** Their pods that wait for room. */
  pending?: string[];
}

/** Work on nodes that takes many steps. All of its progress is here, so a restart loses none. */
export const nodeTasks = pgTable(
  "node_tasks",
  {
    ...idAndCreatedAt,
    ...ownedByDeployment,
    ...authored,
    kind: text().$type<TaskKind>().notNull(),
    state: text({ enum: ["running", "paused", "stopped"] })
      .notNull()
      .default("running"),
    nodes: jsonb().$type<TaskNode[]>().notNull(),
    batchSize: integer().notNull().default(1),
    /** The nodes that the spec is to have after it, that were ready before a roll, or that an addition asked for. */
    size: integer(),
    /** Of an addition. */
    queue: text(),
    /** The cloud call with the same id has not ended yet. */
    awaitsCall: boolean().notNull().default(false),
    deleteUnmanagedPods: boolean().notNull().default(false),
    deleteLocalData: boolean().notNull().default(false),
    /** The cloud's own task that it waits for. */
    cloudTaskId: text(),
    /** How long it may go without progress. */
    timeoutMinutes: integer().notNull().default(60),
    deadline: timestamp(withTimeZone),
    /** Why the last step failed. The next one tries again. */
    problem: jsonb().$type<Problem>(),
    /** Why it was given up. */
    failure: jsonb().$type<Problem>(),
    dismissed: boolean().notNull().default(false),
    finishedAt: timestamp(withTimeZone),
  },
  (table) => [
    uniqueIndex("node_tasks_one_open")
      .on(table.deploymentId)
      .where(sql`finished_at is null and kind in ('drain', 'remove', 'roll', 'resize')`),
  ],
);

/** Each change to a cloud that no run makes. A request stores it, and the worker makes it. */
export const cloudCalls = pgTable(
  "cloud_calls",
  {
    ...idAndCreatedAt,
    ...ownedByTeam,
    ...ownedByDeployment,
    ...authored,
    call: jsonb().$type<CloudCall>().notNull(),
    /** Until a worker takes it. */
    sealedSecrets: text(),
    startedAt: timestamp(withTimeZone),
    finishedAt: timestamp(withTimeZone),
    result: jsonb().$type<CallResult>(),
    problem: jsonb().$type<Problem>(),
  },
  (table) => [index("cloud_calls_deployment").on(table.deploymentId, table.finishedAt)],
);

/** Node actions that wait for an approval, or did. */
export const nodeRequests = pgTable(
  "node_requests",
  {
    ...idAndCreatedAt,
    ...ownedByDeployment,
    ...authored,
    request: jsonb().$type<NodeRequest>().notNull(),
    summary: jsonb().$type<NodeSummary>().notNull(),
    reasons: jsonb().$type<ApprovalReason[]>().notNull(),
    /** The one that was live when it was made. */
    revision: integer().notNull(),
    closedAt: timestamp(withTimeZone),
  },
  (table) => [index("node_requests_deployment").on(table.deploymentId)],
);

export type StoredCall = typeof cloudCalls.$inferSelect;
export type StoredRequest = typeof nodeRequests.$inferSelect;
export type BatchJob = typeof batchJobs.$inferSelect;
export type NodeTask = typeof nodeTasks.$inferSelect;
export type Workload = typeof workloads.$inferSelect;
