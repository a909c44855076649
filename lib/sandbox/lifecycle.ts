import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { isEqual, omit, pick, union } from "es-toolkit";
import { leaves, type JsonObject } from "@/lib/json";
import { Refusal } from "./refusal";
import type { ProviderPackage, ResourceType } from "./resource-type";
import { shapeFaults, UNKNOWN } from "./shape";
import type { Place, Resource } from "./tenant";

const SLOW_FAULT_MS = 12_000;

export interface Difference {
  changed: string[];
  replacing: string[];
}

function referencesOf(
  type: ResourceType | undefined,
  properties: JsonObject,
): { path: string; type: string; id: unknown }[] {
  return leaves(properties).flatMap(([indexed, id]) => {
    const path = indexed.replace(/\[\d+\]/g, "");
    const target = type?.references?.[path];
    return target ? [{ path, type: target, id }] : [];
  });
}

/** Creates, reads, updates and deletes resources by the rules in a package's tables. */
export class Lifecycle {
  constructor(
    private readonly pkg: ProviderPackage,
    private readonly place: Place,
    /** Multiplies every delay; 0 removes them. */
    private readonly pace: number,
  ) {}

  check(type: string, inputs: JsonObject): string[] {
    const limits = Object.entries(this.typeOf(type).limits ?? {});
    return [
      ...shapeFaults(this.pkg.shapes[type] ?? {}, inputs),
      ...limits.flatMap(([name, limit]) => {
        const value = inputs[name];
        const skipped = value === undefined || leaves(value).some(([, leaf]) => leaf === UNKNOWN);
        return skipped
          ? []
          : (limit.safeParse(value).error?.issues.map(({ message }) => `${name}: ${message}`) ?? []);
      }),
    ];
  }

  /** Compares the inputs with the recorded state, as a Terraform provider does. */
  diff(type: string, state: JsonObject, inputs: JsonObject, formerInputs: JsonObject): Difference {
    const { replaces, sticky = [] } = this.typeOf(type);
    const changed = union(Object.keys(inputs), Object.keys(formerInputs)).filter((key) =>
      inputs[key] === undefined ? !sticky.includes(key) : !isEqual(inputs[key], state[key]),
    );
    return { changed, replacing: changed.filter((key) => replaces.includes(key)) };
  }

  async create(type: string, inputs: JsonObject): Promise<{ id: string; state: JsonObject }> {
    const rules = this.typeOf(type);
    await this.wait(rules.seconds);
    if (rules.launches && this.place.tenant.strikes("slow")) await sleep(SLOW_FAULT_MS);
    if (rules.launches && this.place.tenant.strikes("outOfStock")) throw this.pkg.refusals.outOfStock();
    this.admit(rules, inputs);
    const id = rules.idPrefix + randomBytes(8).toString("hex");
    const state = { ...rules.outputs?.(id, inputs, this.place), ...inputs };
    const properties = omit(state, rules.secrets ?? []);
    this.place.tenant.put({
      id,
      type,
      region: this.place.region,
      properties,
      createdAt: new Date().toISOString(),
    });
    return { id, state };
  }

  /** What the cloud does not report stays as the state had it. */
  read(type: string, id: string, state: JsonObject): JsonObject | undefined {
    const { unread = [] } = this.typeOf(type);
    const resource = this.place.find(type, id);
    return resource && { ...omit(resource.properties, unread), ...pick(state, unread) };
  }

  /** The state after an update, which records even what the cloud ignored. */
  updatedState(type: string, state: JsonObject, inputs: JsonObject, formerInputs: JsonObject): JsonObject {
    return { ...omit(state, this.diff(type, state, inputs, formerInputs).changed), ...inputs };
  }

  async update(
    type: string,
    id: string,
    state: JsonObject,
    inputs: JsonObject,
    formerInputs: JsonObject,
  ): Promise<JsonObject> {
    const rules = this.typeOf(type);
    await this.wait(rules.seconds / 3);
    const resource = this.place.find(type, id);
    if (!resource) throw new Refusal("InvalidResourceId.NotFound", `The resource ${id} does not exist.`, 404);
    this.admit(rules, inputs, resource);
    const unheard = [...(rules.ignores ?? []), ...(rules.secrets ?? [])];
    const changed = this.diff(type, state, inputs, formerInputs).changed.filter(
      (key) => !unheard.includes(key),
    );
    this.place.tenant.put({
      ...resource,
      properties: { ...omit(resource.properties, changed), ...pick(inputs, changed) },
    });
    return this.updatedState(type, state, inputs, formerInputs);
  }

  async delete(type: string, id: string): Promise<void> {
    await this.wait(this.typeOf(type).seconds / 2);
    this.strike();
    const user = this.place.tenant.resources.find((other) =>
      referencesOf(this.pkg.types[other.type], other.properties).some((reference) => reference.id === id),
    );
    if (user) throw new Refusal("DependencyViolation", `The resource ${id} is still used by ${user.id}.`);
    this.place.tenant.remove(id);
  }

  private typeOf(type: string): ResourceType {
    const rules = this.pkg.types[type];
    if (!rules) throw new Error(`The Sandbox has no resource type ${type}`);
    return rules;
  }

  private wait(seconds: number): Promise<void> {
    return sleep(seconds * this.pace * 1000);
  }

  private strike(): void {
    if (this.place.tenant.strikes("denied")) throw this.pkg.refusals.denied();
    if (this.place.tenant.strikes("throttled")) throw this.pkg.refusals.throttled();
  }

  private admit(rules: ResourceType, inputs: JsonObject, previous?: Resource): void {
    this.strike();
    for (const { path, type, id } of referencesOf(rules, inputs)) {
      if (!this.place.find(type, id))
        throw new Refusal("InvalidParameter.NotFound", `The ${path} "${id}" does not exist.`, 404);
    }
    rules.admit?.(inputs, this.place, previous);
  }
}
