import type { JobOrder } from "@/lib/batch/order";
import type { JsonObject } from "@/lib/platform/json";
import type {
  ClusterUser,
  Controls,
  Eviction,
  Group,
  Kubernetes,
  NodeOrder,
  NodeTemplate,
  PodConsent,
  PowerAction,
  Scheduler,
  Software,
  SoftwarePackage,
  WorkerNode,
} from "./controls";
import type { NodeSource } from "./monitor";

// These are all calls that change a cloud, apart from the engine's. Only the worker may import this file.

export interface PlaceableOrder extends NodeOrder {
  /** Returns the cloud's task to follow, or else the ids of the new nodes. */
  place(count: number): Promise<{ taskId?: string; nodeIds?: string[] }>;
}

export interface WritableScheduler extends Scheduler {
  /** Returns the job's number. */
  submit(order: JobOrder, password: string | undefined): Promise<string>;
  cancel(numbers: string[]): Promise<void>;
  orderNodes(queue: string, template: NodeTemplate): Promise<PlaceableOrder>;
  /** Returns the cloud's task, if the cloud can report on it. */
  removeNode(id: string): Promise<string | undefined>;
  addUsers(users: (ClusterUser & { password: string })[]): Promise<void>;
  setPassword(name: string, password: string): Promise<void>;
  removeUser(name: string): Promise<void>;
}

export interface WritableSoftware extends Software {
  install(software: SoftwarePackage): Promise<void>;
  uninstall(software: SoftwarePackage): Promise<void>;
}

export interface WritableKubernetes extends Kubernetes {
  cordon(name: string, cordoned: boolean): Promise<void>;
  /** Tries once to evict each of the node's pods. */
  evict(name: string, consent: PodConsent, now: Date): Promise<Eviction>;
}

/** Each call returns the cloud's task. A pool runs one task at a time. */
export interface NodePool {
  /** Removing nodes also lowers the pool's desired size. */
  remove(ids: string[]): Promise<string | undefined>;
  resize(size: number): Promise<string | undefined>;
  /** Sets the limits of a pool that autoscales. */
  setLimits(min: number, max: number): Promise<string | undefined>;
}

export interface Upgrades {
  /** Starts the cloud's own check of whether the control plane can be upgraded. Returns the id for `upgradeCheck`. */
  startCheck(): Promise<string | undefined>;
  /** Has the cloud upgrade a pool's nodes where they are. Returns its task. */
  upgradePool(poolId: string, version: string): Promise<string | undefined>;
}

interface WritableGroup extends Group {
  /** Returns the roll's id, which is its task. */
  roll(options: { batchPercent: number; graceSeconds: number }): Promise<string | undefined>;
  stopRoll(id: string): Promise<void>;
  /** The group keeps its target size, so it starts another instance. */
  detach(id: string, terminate: boolean): Promise<void>;
}

export interface WritableControls extends Controls {
  scheduler?: WritableScheduler;
  software?: WritableSoftware;
  kubernetes?: WritableKubernetes;
  pool?: NodePool;
  upgrades?: Upgrades;
  group?: WritableGroup;
  power?(node: WorkerNode, action: PowerAction, keepCharging: boolean): Promise<void>;
}

export interface ResourceToDelete {
  type: string;
  id: string;
  inputs: JsonObject;
}

export interface Progress {
  signal: AbortSignal;
  log(text: string): void;
  /** Awaited before the first call that changes anything. For a queue, `nodes` is how many it has. */
  begin(nodes?: number): Promise<void>;
}

/** Changes things in one region of one account. */
export interface CloudWriter {
  controls(source: NodeSource): WritableControls;
  /** Does the part of a deletion that the provider leaves undone, and waits for it. */
  prepareDeletion(resource: ResourceToDelete, progress: Progress): Promise<void>;
  /** Restores the scaling settings and the nodes of a queue that `prepareDeletion` emptied. */
  undoEmptying(resource: ResourceToDelete, nodesBefore: number): Promise<void>;
  /** Revokes every kubeconfig that was issued for the cluster with this account's key. */
  revokeKubeconfigs(clusterId: string): Promise<void>;
}

/** `Clouds` keeps its writers under this key, so only code that may import this file can reach one. */
export const WRITER: unique symbol = Symbol.for("slipway.cloudWriter");
