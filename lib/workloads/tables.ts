import { sql } from "drizzle-orm";
import {
  boolean,
  date,
  doublePrecision,
  index,
  integer,
  jsonb,
  numeric,
  pgTable,
  primaryKey,
  text,
  timestamp,
  uniqueIndex,
  uuid,
} from "drizzle-orm/pg-core";
import type { JobDetails } from "@/lib/batch/commands";
import type {
  CloudQueue,
  ClusterUser,
  ControlPlane,
  GroupRoll,
  KubernetesNode,
  SchedulerGap,
  WorkerNode,
} from "@/lib/clouds/controls";
import { authored, ownedByAccount, ownedByTeam, ownedByUser, users } from "@/lib/identity/tables";
import { idAndCreatedAt, idOf, withTimeZone } from "@/lib/platform/db/tables";
import type { Problem } from "@/lib/platform/errors";
import type { ApprovalReason } from "@/lib/provisioning/core/policy";
import { costCentres, deployments, ownedByDeployment, runs } from "@/lib/provisioning/tables";
import type { CallResult, CloudCall } from "./core/cloud-calls";
import type { JobState, TaskKind } from "./core/names";
import type { NodeRequest, NodeSummary } from "./core/node-requests";
import type { NoAction, Offer, SavingAction, SavingKind } from "./core/savings";
import type { Upgrade } from "./core/upgrade";

export interface SeenNode extends WorkerNode {
  kubernetes?: KubernetesNode;
}

/** An observation is what a deployment held when it was last seen. */
export interface Observation {
  nodes: SeenNode[];
  queues?: CloudQueue[];
  users?: ClusterUser[];
  gaps?: SchedulerGap[];
  controlPlane?: ControlPlane;
  rolls?: GroupRoll[];
  /** This says why the Kubernetes API server did not answer. */
  apiServerProblem?: Problem;
}

export const workloads = pgTable("workloads", {
  deploymentId: idOf(deployments).primaryKey(),
  seenAt: timestamp(withTimeZone),
  seen: jsonb().$type<Observation>().notNull(),
  /** This says why the deployment has not been seen since. */
  problem: jsonb().$type<Problem>(),
  /** The ended jobs that were submitted before this are stored. */
  jobsUpTo: timestamp(withTimeZone),
  /** The jobs were last charged to their payers at this time. */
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
    /** A host that is known only from its jobs and its bill starts with its first job and ends with its last. */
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
    /** The job is a task of this array, or stands for all of it if it has no index. */
    arrayNumber: text(),
    arrayIndex: integer(),
    name: text().notNull(),
    user: text("user_name").notNull(),
    /** These two say whose job it is and who pays for it. A null follows the deployment's own split. */
    memberId: idOf(users),
    costCentreId: idOf(costCentres),
    queue: text().notNull(),
    state: text().$type<JobState>().notNull(),
    /** Someone has cancelled the job. E-HPC reports that like any other end. */
    cancelled: boolean().notNull().default(false),
    hosts: jsonb().$type<string[]>().notNull(),
    cores: integer().notNull(),
    /** This is the time limit, if the job was submitted here with one. */
    minutes: integer(),
    details: jsonb().$type<JobDetails>(),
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
    index("batch_jobs_member").on(table.memberId, submittedAt, id),
    index("batch_jobs_array")
      .on(deploymentId, table.clusterId, table.arrayNumber, table.arrayIndex)
      .where(sql`array_number is not null`),
  ],
);

const inCluster = { ...ownedByDeployment, clusterId: text().notNull() };

/** Keeps the form that a job or an array was submitted with, so that it can be run again. */
export const jobSubmissions = pgTable(
  "job_submissions",
  { id: uuid().primaryKey(), ...inCluster, number: text().notNull(), sealedForm: text().notNull() },
  (table) => [uniqueIndex("job_submissions_number").on(table.deploymentId, table.clusterId, table.number)],
);

/** A person is to be told when this job or array has ended. */
export const jobWatches = pgTable(
  "job_watches",
  { ...inCluster, number: text().notNull(), ...ownedByUser },
  (table) => [primaryKey({ columns: [table.deploymentId, table.clusterId, table.number, table.userId] })],
);

/** Holds the fingerprint that a cluster's login node showed first. */
export const hostKeys = pgTable("host_keys", { ...inCluster, fingerprint: text().notNull() }, (table) => [
  primaryKey({ columns: [table.deploymentId, table.clusterId] }),
]);

/** Slipway signs in as a cluster's user with this key. */
export const loginKeys = pgTable(
  "login_keys",
  {
    id: uuid().primaryKey(),
    ...inCluster,
    name: text().notNull(),
    publicKey: text().notNull(),
    sealedPrivateKey: text().notNull(),
    /** Slipway made this password up, and nobody else knows it. One that a person chose is never kept. */
    sealedPassword: text(),
    passwordSetAt: timestamp(withTimeZone),
    /** The login node refuses that password, so it is tried again only when a person asks. */
    passwordRefused: boolean().notNull().default(false),
    /** This is a digest of the lines that Slipway last put in `authorized_keys`. It is null if none is there. */
    installed: text(),
    refusal: jsonb().$type<Problem>(),
    refusedAt: timestamp(withTimeZone),
  },
  (table) => [uniqueIndex("login_keys_user").on(table.deploymentId, table.clusterId, table.name)],
);

/** People add these to their profile, and Slipway puts them on their clusters. */
export const publicKeys = pgTable(
  "public_keys",
  {
    ...idAndCreatedAt,
    ...ownedByUser,
    name: text().notNull(),
    key: text().notNull(),
    fingerprint: text().notNull(),
  },
  (table) => [uniqueIndex("public_keys_fingerprint").on(table.userId, table.fingerprint)],
);

/** A cluster with a row here gives each new member a user. */
export const newMemberRules = pgTable("new_member_rules", {
  deploymentId: idOf(deployments).primaryKey(),
  ...authored,
  /** These members are not new. One whose user was removed does not get another. */
  knownIds: jsonb().$type<string[]>().notNull(),
  problem: jsonb().$type<Problem>(),
  failedAt: timestamp(withTimeZone),
});

/** Says how much of a node a job or namespace held on a day, in hours of the whole node. */
export const nodeUse = pgTable(
  "node_use",
  {
    ...ownedByDeployment,
    /** This is a job's id or a namespace. It is empty for time in which the API server did not answer. */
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

/** A row is added only when a queue's counts change. */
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
  stage: "waiting" | "adding" | "draining" | "removing" | "replacing" | "done";
  /** The node was added for a batch that was then stopped, so it goes again. */
  extra?: boolean;
  /** A disruption budget keeps these pods on the node. */
  refused?: string[];
  /** These pods have been told to end, and are still on the node. */
  terminating?: string[];
  /** The node's pods belong to the controllers with these ids. */
  controllers?: string[];
  /** These pods of those controllers wait for room. */
  pending?: string[];
}

/** A task works on nodes in many steps. All of its progress is stored here, so a restart loses none. */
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
    /** A roll starts each batch's replacements before it drains the batch. */
    surge: boolean().notNull().default(false),
    upgrade: jsonb().$type<Upgrade>(),
    /** This counts the nodes that the spec is to have, that were ready before a roll's batch, or that were ordered. */
    size: integer(),
    /** An addition orders its nodes for this queue. */
    queue: text(),
    /** The cloud call with the same id has not ended yet. */
    awaitsCall: boolean().notNull().default(false),
    deleteUnmanagedPods: boolean().notNull().default(false),
    deleteLocalData: boolean().notNull().default(false),
    /** The task waits for this task of the cloud's own. */
    cloudTaskId: text(),
    /** The task may go this long without progress. */
    timeoutMinutes: integer().notNull().default(60),
    deadline: timestamp(withTimeZone),
    /** This says why the last step failed. The next one tries again. */
    problem: jsonb().$type<Problem>(),
    /** This says why the task was given up. */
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

/** A call is a change to a cloud that no run makes. A request stores it, and the worker makes it. */
export const cloudCalls = pgTable(
  "cloud_calls",
  {
    ...idAndCreatedAt,
    ...ownedByTeam,
    ...ownedByDeployment,
    ...authored,
    call: jsonb().$type<CloudCall>().notNull(),
    /** The secrets are erased when a worker takes the call. */
    sealedSecrets: text(),
    startedAt: timestamp(withTimeZone),
    finishedAt: timestamp(withTimeZone),
    result: jsonb().$type<CallResult>(),
    problem: jsonb().$type<Problem>(),
  },
  (table) => [index("cloud_calls_deployment").on(table.deploymentId, table.finishedAt)],
);

/** Holds the node actions that wait for an approval, or once did. */
export const nodeRequests = pgTable(
  "node_requests",
  {
    ...idAndCreatedAt,
    ...ownedByDeployment,
    ...authored,
    request: jsonb().$type<NodeRequest>().notNull(),
    summary: jsonb().$type<NodeSummary>().notNull(),
    reasons: jsonb().$type<ApprovalReason[]>().notNull(),
    /** This revision was live when the request was made. */
    revision: integer().notNull(),
    closedAt: timestamp(withTimeZone),
  },
  (table) => [index("node_requests_deployment").on(table.deploymentId)],
);

export type StoredCall = typeof cloudCalls.$inferSelect;
export type StoredRequest = typeof nodeRequests.$inferSelect;
export type BatchJob = typeof batchJobs.$inferSelect;
export type LoginKey = typeof loginKeys.$inferSelect;
export type NodeTask = typeof nodeTasks.$inferSelect;
export type Workload = typeof workloads.$inferSelect;

/** Each row is an `Offer`. It stays once it has been dismissed or taken. */
export const savings = pgTable(
  "savings",
  {
    ...idAndCreatedAt,
    ...ownedByTeam,
    ...ownedByAccount,
    kind: text().$type<SavingKind>().notNull(),
    subject: text().notNull(),
    name: text().notNull(),
    deploymentId: idOf(deployments),
    revision: integer(),
    evidence: jsonb().$type<Offer["evidence"]>().notNull(),
    action: jsonb().$type<SavingAction>(),
    noAction: text().$type<NoAction>(),
    warnings: jsonb().$type<Offer["warnings"]>().notNull(),
    monthly: numeric(),
    currency: text(),
    quotedAt: timestamp(withTimeZone).notNull(),
    /** The offer has held since this time. It is null while it does not hold. */
    since: timestamp(withTimeZone),
    dismissedBy: idOf(users),
    /** This run was last planned for the offer. */
    runId: idOf(runs),
    takenAt: timestamp(withTimeZone),
  },
  (table) => [
    uniqueIndex("savings_subject")
      .on(table.accountId, table.kind, table.subject)
      .where(sql`taken_at is null`),
    index("savings_team").on(table.teamId),
  ],
);

export type StoredSaving = typeof savings.$inferSelect;
