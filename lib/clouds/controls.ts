// What can be seen and done inside a deployment once it runs. None of it goes through Pulumi.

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

export interface Scheduler {
  gaps: SchedulerGap[];
  queues(): Promise<CloudQueue[]>;
  users(): Promise<ClusterUser[]>;
  openJobs(): Promise<CloudJob[]>;
  /** By time of submission, oldest first. Of a very long history, it gives the beginning. */
  endedJobs(from: Date, until?: Date): Promise<CloudJob[]>;
  output(job: Pick<CloudJob, "number" | "hosts">, part: { offset: number; size: number }): Promise<JobOutput>;
  /** Returns the job's number. */
  submit(request: JobRequest): Promise<string>;
  cancel(number: string): Promise<void>;
  addNodes(queue: string, count: number): Promise<void>;
  removeNode(id: string): Promise<void>;
  addUser(user: ClusterUser & { password: string }): Promise<void>;
  removeUser(name: string): Promise<void>;
}

/** In cores, GiB and cards. */
export interface Capacity {
  cpu: number;
  memory: number;
  gpu: number;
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
}

export interface Eviction {
  /** Pods that are still on the node. */
  left: number;
  /** Those that a disruption budget keeps there, as `namespace/name`. */
  refused: string[];
}

export interface Kubernetes {
  /** By name. */
  nodes(): Promise<Map<string, KubernetesNode>>;
  cordon(name: string, cordoned: boolean): Promise<void>;
  /** Asks once for each pod to leave. */
  evict(name: string): Promise<Eviction>;
}

export interface NodePool {
  /** It also lowers the pool's size. */
  remove(ids: string[]): Promise<void>;
  resize(size: number): Promise<void>;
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
  roll(options: { batchPercent: number; graceSeconds: number }): Promise<void>;
  /** The group keeps its target, so it starts another. */
  detach(id: string, terminate: boolean): Promise<void>;
}

export const POWER_ACTIONS = ["start", "stop", "reboot"] as const;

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
}

/** A member is absent where that kind of deployment has no such thing. */
export interface Controls {
  nodes(): Promise<WorkerNode[]>;
  scheduler?: Scheduler;
  kubernetes?: Kubernetes;
  pool?: NodePool;
  controlPlane?(): Promise<ControlPlane>;
  group?: Group;
  power?(node: WorkerNode, action: (typeof POWER_ACTIONS)[number]): Promise<void>;
}
