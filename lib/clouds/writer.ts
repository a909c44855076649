import type { JsonObject } from "@/lib/platform/json";
import type {
  ClusterUser,
  Controls,
  Eviction,
  Group,
  JobRequest,
  Kubernetes,
  NodeOrder,
  NodeTemplate,
  PodConsent,
  PowerAction,
  Scheduler,
  WorkerNode,
} from "./controls";
import type { NodeSource } from "./monitor";

// Every call that changes something in a cloud, apart from the engine's. A layer rule keeps this file to the worker.

export interface PlaceableOrder extends NodeOrder {
  /** Returns what there is to follow: the cloud's task, or else the new nodes. */
  place(count: number): Promise<{ taskId?: string; nodeIds?: string[] }>;
}

export interface WritableScheduler extends Scheduler {
  /** Returns the job's number. */
  submit(request: JobRequest): Promise<string>;
  cancel(numbers: string[]): Promise<void>;
  orderNodes(queue: string, template: NodeTemplate): Promise<PlaceableOrder>;
  /** Returns the cloud's task, if it can be asked about. */
  removeNode(id: string): Promise<string | undefined>;
  addUser(user: ClusterUser & { password: string }): Promise<void>;
  removeUser(name: string): Promise<void>;
}

export interface WritableKubernetes extends Kubernetes {
  cordon(name: string, cordoned: boolean): Promise<void>;
  /** Asks once for each pod to leave. */
  evict(name: string, consent: PodConsent, now: Date): Promise<Eviction>;
}

/** Each call returns the cloud's task. A pool takes one at a time. */
export interface NodePool {
  /** It also lowers the pool's size. */
  remove(ids: string[]): Promise<string | undefined>;
  resize(size: number): Promise<string | undefined>;
}

interface WritableGroup extends Group {
  /** Returns the roll's id, which is its task. */
  roll(options: { batchPercent: number; graceSeconds: number }): Promise<string | undefined>;
  stopRoll(id: string): Promise<void>;
  /** The group keeps its target, so it starts another. */
  detach(id: string, terminate: boolean): Promise<void>;
}

export interface WritableControls extends Controls {
  scheduler?: WritableScheduler;
  kubernetes?: WritableKubernetes;
  pool?: NodePool;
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
  /** Awaited before the first call that changes anything. A queue gives the number of nodes that it has. */
  begin(nodes?: number): Promise<void>;
}

/** For one account, in one region. */
export interface CloudWriter {
  controls(source: NodeSource): WritableControls;
  /** Does the part of a deletion that the provider leaves undone, and waits for it. */
  prepareDeletion(resource: ResourceToDelete, progress: Progress): Promise<void>;
  /** Gives a queue that was emptied the settings in its inputs, and its nodes, again. */
  undoEmptying(resource: ResourceToDelete, nodesBefore: number): Promise<void>;
  /** Voids all that were issued for the cluster with this key. */
  revokeKubeconfigs(clusterId: string): Promise<void>;
}

/** `Clouds` keeps its writers under this key, so only code that may import this file can reach one. */
export const WRITER: unique symbol = Symbol.for("slipway.cloudWriter");
