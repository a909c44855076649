import { addHours, startOfSecond } from "date-fns";
import { differenceBy } from "es-toolkit";
import type { MarketShock, SandboxFault } from "@/lib/clouds/types";
import type { JsonObject } from "@/lib/platform/json";
import type { Machine, Pool } from "./machine";
import { notFound, refuseIf } from "./refusal";

export interface Resource {
  id: string;
  type: string;
  region: string;
  properties: JsonObject;
  createdAt: string;
  /** The resource came with the region, so that the pickers have something to offer. */
  sample?: boolean;
  /** The resource's creation failed. It runs no machines, and no update repairs it. */
  failed?: boolean;
  /** What the resource holds that no provider sees, such as jobs. */
  contents?: JsonObject;
}

interface Shock {
  instanceType: string;
  kind: MarketShock;
  from: number;
  until: number;
}

type TaskState = "running" | "succeeded" | "failed";

interface Stored {
  resources: Resource[];
  fault?: SandboxFault;
  machines?: Machine[];
  settledAt?: number;
  shocks?: Shock[];
  tasks?: Record<string, TaskState>;
  stirred?: boolean;
  clock?: { at: number; setAt: number };
}

/** A clock that nobody has moved for this long was left behind by a crash. */
const CLOCK_HOLDS_MS = 10 * 60_000;

/** By resource type, the machines that a resource keeps running. */
export type PoolTable = Record<string, (resource: Resource, place: Place) => Pool[]>;

/** One Sandbox account's part of the cloud, stored as one JSON text. */
export class Tenant {
  content = "";
  private stored: Stored = { resources: [] };
  private written = "";

  constructor(
    readonly id: string,
    readonly pools: PoolTable,
    private readonly persist: (content: string) => void,
  ) {}

  load(content: string): void {
    if (content === this.content) return;
    this.content = content;
    this.stored = content ? JSON.parse(content) : { resources: [] };
    this.written = "";
  }

  get clock(): Date | undefined {
    const { clock } = this.stored;
    return clock && Date.now() - clock.setAt < CLOCK_HOLDS_MS ? new Date(clock.at) : undefined;
  }

  set clock(time: Date | undefined) {
    this.stored.clock = time && { at: +time, setAt: Date.now() };
    this.save();
  }

  get resources(): readonly Resource[] {
    return this.stored.resources;
  }

  get now(): Date {
    return this.clock ?? new Date();
  }

  get machines(): readonly Machine[] {
    return this.stored.machines ?? [];
  }

  /** The time up to which the machines have been simulated. */
  get settledAt(): number | undefined {
    return this.stored.settledAt;
  }

  get shocks(): readonly Shock[] {
    return this.stored.shocks ?? [];
  }

  /** The sample's accounts have stockouts, high price spikes, daily demand and made-up jobs. */
  get simulatesActivity(): boolean {
    return this.stored.stirred ?? false;
  }

  simulateActivity(): void {
    this.stored.stirred = true;
    this.save();
  }

  /** A shock lasts an hour and ends the type's earlier one. The APIs give times in whole seconds. */
  shock(instanceType: string, kind: MarketShock): void {
    const from = +startOfSecond(this.now);
    const earlier = this.shocks.map((shock) =>
      shock.instanceType === instanceType ? { ...shock, until: Math.min(shock.until, from) } : shock,
    );
    this.stored.shocks = [...earlier, { instanceType, kind, from, until: +addHours(from, 1) }];
    this.save();
  }

  settle(machines: Machine[], at: Date): void {
    Object.assign(this.stored, { machines, settledAt: +at });
    const summary = JSON.stringify(machines);
    if (summary !== this.written) this.save();
    this.written = summary;
  }

  get fault(): SandboxFault | undefined {
    return this.stored.fault;
  }

  setFault(fault: SandboxFault | undefined): void {
    this.stored.fault = fault;
    this.save();
  }

  /** In a fresh account, nobody has opened a service or granted a service role yet. */
  get isFresh(): boolean {
    return this.fault === "freshAccount";
  }

  /** While the fault `silent` is set, the account refuses every call. */
  refuseIfSilent(): void {
    refuseIf(this.fault === "silent", "ServiceUnavailable", "The service does not answer.", 503);
  }

  /** Returns whether this fault was set, and clears it, so that it strikes once. */
  consumeFault(fault: SandboxFault): boolean {
    if (this.stored.fault !== fault) return false;
    this.setFault(undefined);
    return true;
  }

  /** Starts the task of an asynchronous call. Its work is done at once or, after a fault, never. */
  startTask(work: () => void): string {
    const id = `T-${crypto.randomUUID().slice(-12)}`;
    const state = this.consumeFault("taskFails")
      ? "failed"
      : this.consumeFault("taskHangs")
        ? "running"
        : "succeeded";
    if (state === "succeeded") work();
    this.stored.tasks = { ...this.stored.tasks, [id]: state };
    this.save();
    return id;
  }

  task(id: string): TaskState {
    return this.stored.tasks?.[id] ?? notFound("TaskNotFound", "task");
  }

  put(...resources: Resource[]): void {
    this.stored.resources = [...differenceBy(this.stored.resources, resources, ({ id }) => id), ...resources];
    this.save();
  }

  update(resource: Resource, changes: JsonObject): void {
    this.put({ ...resource, properties: { ...resource.properties, ...changes } });
  }

  remove(id: string): void {
    this.stored.resources = this.stored.resources.filter((resource) => resource.id !== id);
    this.save();
  }

  private save(): void {
    this.content = JSON.stringify(this.stored);
    this.persist(this.content);
  }
}

/** What one tenant has in one region. */
export class Place {
  constructor(
    readonly tenant: Tenant,
    readonly region: string,
  ) {}

  /** `where` narrows the list to the resources whose properties have these values. */
  all(type: string, where: JsonObject = {}): Resource[] {
    return this.tenant.resources.filter(
      (resource) =>
        resource.type === type &&
        resource.region === this.region &&
        Object.entries(where).every(([name, value]) => resource.properties[name] === value),
    );
  }

  find(type: string, id: unknown): Resource | undefined {
    return this.all(type).find((resource) => resource.id === id);
  }
}
