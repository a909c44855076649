import type { JobOrder } from "@/lib/batch/order";
import type { Problem } from "@/lib/platform/errors";
import type { Issue } from "@/lib/platform/issues";
import type { Disk, Term } from "./machine";

// These types describe what runs inside a deployment, and `writer.ts` what can be done there. Neither goes
// through Pulumi.

export interface CloudJob {
  /** The scheduler's own id. */
  number: string;
  /** The job is a task of this array, or stands for all of it if it has no index. */
  arrayNumber?: string;
  arrayIndex?: number;
  /** Slurm also gives a task that has started a plain number, under which it may have been stored. */
  plainNumber?: string;
  name: string;
  user: string;
  queue: string;
  state: "queued" | "running" | "finished" | "failed";
  hosts: string[];
  /** The total across the job's nodes. */
  cores: number;
  submittedAt: Date;
  startedAt?: Date;
  endedAt?: Date;
}

export interface CloudQueue {
  name: string;
  least?: number;
  most?: number;
}

export interface ClusterUser {
  name: string;
  sudo: boolean;
}

export type JobStream = "stdout" | "stderr";

/** What one version of a scheduler's API lacks. */
export type SchedulerGap = "queueLimits" | "failures" | "exitCodes";

/** The progress of a call that the cloud accepted and finishes later. */
export interface CloudTask {
  state: "running" | "succeeded" | "stopped" | "failed";
  /** Why the task failed, in the cloud's words. */
  message?: string;
}

/** What a spec says of a new node, where the cloud keeps no template for one. */
export interface NodeTemplate {
  systemDisk?: Disk;
  hyperThreading?: boolean;
  term?: Term;
  /** The period by which a subscription renews itself, if it does. */
  renewal?: number;
}

export interface NodeOrder {
  /** The subscription that each node is bought with. */
  term?: Term;
}

export interface Scheduler {
  gaps: SchedulerGap[];
  /** The scheduler's rule for user names, if stricter than Slipway's. `code` is the issue's code. */
  nameRule?: { pattern: RegExp; code: string };
  queues(): Promise<CloudQueue[]>;
  users(): Promise<ClusterUser[]>;
  openJobs(): Promise<CloudJob[]>;
  /** Lists jobs by time of submission, oldest first. Without `until`, it gives the first 10,000. */
  endedJobs(from: Date, until?: Date): Promise<CloudJob[]>;
  output(
    job: Pick<CloudJob, "number" | "hosts">,
    part: { offset: number; size: number },
  ): Promise<Record<JobStream, Buffer>>;
  /** Lists what the API could not pass on, of all that the job asks for. */
  unsupportedIn(order: JobOrder): Issue[];
  /** Finds out what a queue's new nodes would be, without ordering any. */
  orderNodes(queue: string, template: NodeTemplate): Promise<NodeOrder>;
}

export interface SoftwarePackage {
  id: string;
  name: string;
  version: string;
}

export interface InstalledPackage extends SoftwarePackage {
  state: "installing" | "installed" | "removing" | "failed";
}

export interface Software {
  offered(): Promise<SoftwarePackage[]>;
  installed(): Promise<InstalledPackage[]>;
}

/** The units are cores, GiB and GPU cards. */
export interface Capacity {
  cpu: number;
  memory: number;
  gpu: number;
}

/** The pods whose eviction would lose work or data, as `namespace/name`. */
export interface PodsAtRisk {
  /** Pods that no controller would start again. */
  unmanaged: string[];
  /** Pods that have an `emptyDir` volume. */
  localData: string[];
}

/** Which kinds of `PodsAtRisk` may be evicted all the same. */
export interface PodConsent {
  deleteUnmanagedPods: boolean;
  deleteLocalData: boolean;
}

/** What only a cluster's API server knows of a node. */
export interface KubernetesNode {
  ready: boolean;
  cordoned: boolean;
  version: string;
  pods: number;
  allocatable: Capacity;
  requested: Capacity;
  /** The share of the node that each namespace's pods request. */
  shares: Record<string, number>;
  atRisk?: PodsAtRisk;
}

export interface Eviction {
  /** How many pods are still on the node. */
  left: number;
  /** Pods that a disruption budget keeps on the node, as `namespace/name`. */
  refused: string[];
  /** Pods that have been told to end. */
  terminating: string[];
  /** Pods at risk that lack consent. While there are any, no pod is evicted. */
  atRisk: PodsAtRisk;
  /** The ids of the pods' controllers. */
  controllers: string[];
  /** The first eviction that failed. */
  problem?: Problem;
}

export interface Kubernetes {
  /** The map's keys are the nodes' names. */
  nodes(): Promise<Map<string, KubernetesNode>>;
  /** Lists these controllers' pods that have not started yet. */
  pendingPods(controllers: string[]): Promise<string[]>;
}

export interface ControlPlane {
  version: string;
  /** The versions to which the cluster can be upgraded in one step. */
  upgrades: string[];
  pools: { id: string; name: string; image: string }[];
}

export interface GroupRoll {
  id: string;
  status: string;
  percent: number;
}

export interface Group {
  rolls(): Promise<GroupRoll[]>;
  minGraceSeconds: number;
  canStopRoll: boolean;
}

export const POWER_ACTIONS = ["start", "stop", "reboot"] as const;
export type PowerAction = (typeof POWER_ACTIONS)[number];

export interface WorkerNode {
  id: string;
  /** The name by which the scheduler or cluster knows the node. */
  name: string;
  state: "starting" | "up" | "stopping" | "stopped" | "down";
  instanceType?: string;
  startedAt: string;
  /** The node's queue, or the id of its pool. */
  group?: string;
  cores?: number;
  image?: string;
  prepaid?: boolean;
  /** The node is stopped, but billed by the hour as if it ran. */
  keepsCharging?: boolean;
}

/** A member is absent where that kind of deployment has no such thing. */
export interface Controls {
  nodes(): Promise<WorkerNode[]>;
  scheduler?: Scheduler;
  software?: Software;
  kubernetes?: Kubernetes;
  controlPlane?(): Promise<ControlPlane>;
  group?: Group;
  task?(id: string): Promise<CloudTask>;
  upgradeCheck?(id: string): Promise<CloudTask>;
}

/** E-HPC adds at most this many nodes in one order. */
export const NODES_PER_ORDER = 99;
/** E-HPC adds at most this many users in one call. */
export const USERS_PER_CALL = 20;
