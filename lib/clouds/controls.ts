import type { Problem } from "@/lib/platform/errors";
import type { Disk, Term } from "./machine";

// What can be seen inside a deployment once it runs. `writer.ts` has what can be done there. None of it goes through Pulumi.

export interface CloudJob {
  /** The scheduler's own id. */
  number: string;
  name: string;
  user: string;
  queue: string;
  state: "queued" | "running" | "finished" | "failed";
  hosts: string[];
  /** On all of its nodes together. */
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

export interface JobRequest {
  name: string;
  script: string;
  user: string;
  password?: string;
  queue: string;
  nodes: number;
  coresPerNode: number;
  minutes?: number;
}

export interface JobOutput {
  stdout: string;
  stderr: string;
}

/** What one version of a scheduler's API lacks. */
export type SchedulerGap = "queueLimits" | "failures" | "exitCodes" | "directives";

/** What has become of a call that the cloud accepted and finishes later. */
export interface CloudTask {
  state: "running" | "succeeded" | "stopped" | "failed";
  /** Why it failed, in the cloud's words. */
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
  /** Where it is stricter than Slipway about the names of jobs and users. `code` is that of the issue. */
  nameRule?: { pattern: RegExp; code: string };
  queues(): Promise<CloudQueue[]>;
  users(): Promise<ClusterUser[]>;
  openJobs(): Promise<CloudJob[]>;
  /** By time of submission, oldest first. Of a very long history, it gives the beginning. */
  endedJobs(from: Date, until?: Date): Promise<CloudJob[]>;
  output(job: Pick<CloudJob, "number" | "hosts">, part: { offset: number; size: number }): Promise<JobOutput>;
  /** Finds out what a queue's new nodes would be. It changes nothing. */
  orderNodes(queue: string, template: NodeTemplate): Promise<NodeOrder>;
}

/** In cores, GiB and cards. */
export interface Capacity {
  cpu: number;
  memory: number;
  gpu: number;
}

/** The pods that an eviction would lose something of, as `namespace/name`. */
export interface PodsAtRisk {
  /** No controller would start them again. */
  unmanaged: string[];
  /** They have an `emptyDir` volume. */
  localData: string[];
}

/** Which of those may go. */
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
  /** Pods that are still on the node. */
  left: number;
  /** Those that a disruption budget keeps there, as `namespace/name`. */
  refused: string[];
  /** Those that have been told to end. */
  terminating: string[];
  /** Those that may not go. While there are any, no pod is evicted. */
  atRisk: PodsAtRisk;
  /** The ids of the pods' controllers. */
  controllers: string[];
  /** The first eviction that failed. */
  problem?: Problem;
}

export interface Kubernetes {
  /** By name. */
  nodes(): Promise<Map<string, KubernetesNode>>;
  /** These controllers' pods that have not started yet. */
  pendingPods(controllers: string[]): Promise<string[]>;
}

export interface ControlPlane {
  version: string;
  /** The versions that it can go to in one step. */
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
  /** As its scheduler or cluster knows it. */
  name: string;
  state: "starting" | "up" | "stopping" | "stopped" | "down";
  instanceType?: string;
  startedAt: string;
  /** Its queue, or the id of its pool. */
  group?: string;
  cores?: number;
  image?: string;
  prepaid?: boolean;
  /** It is stopped, and billed by the hour as if it ran. */
  keepsCharging?: boolean;
}

/** A member is absent where that kind of deployment has no such thing. */
export interface Controls {
  nodes(): Promise<WorkerNode[]>;
  scheduler?: Scheduler;
  kubernetes?: Kubernetes;
  controlPlane?(): Promise<ControlPlane>;
  group?: Group;
  task?(id: string): Promise<CloudTask>;
}
