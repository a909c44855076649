import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { difference, mapValues, pick } from "es-toolkit";
import { omit } from "es-toolkit/compat";
import { type Json, type JsonObject, leaves } from "@/lib/platform/json";
import { propertiesOf, type Property } from "@/lib/spec/shape";
import { HalfMade, notFound, Refusal, refuseIf } from "./refusal";
import type { SandboxProvider, ResourceType } from "./resource-type";
import { isAlike, limitErrors, shapeErrors, zeroOf } from "./shape";
import type { Place, Resource } from "./tenant";

const SLOW_FAULT_MS = 12_000;

/** Runs one step with exclusive access to the tenant. */
export type WithLock = <T>(step: () => T) => Promise<T>;

interface Difference {
  changed: string[];
  replacing: string[];
}

function referencesOf(
  type: ResourceType | undefined,
  properties: JsonObject,
): { path: string; type: string | string[]; id: unknown }[] {
  return leaves(properties).flatMap(([indexed, id]) => {
    const path = indexed.replace(/\[\d+\]/g, "");
    const target = type?.references?.[path];
    return target && id ? [{ path, type: target, id }] : [];
  });
}

/** Creates, reads, updates and deletes resources by the rules in a package's tables. */
export class Lifecycle {
  constructor(
    private readonly pkg: SandboxProvider,
    private readonly place: Place,
    /** Multiplies every delay; 0 removes them. */
    private readonly pace: number,
    readonly withLock: WithLock = async (step) => step(),
  ) {}

  /** An unchanged input is not held to the limits, so what an earlier release accepted stays valid. */
  check(type: string, inputs: JsonObject, olds: JsonObject = {}): string[] {
    const { limits = {}, conflicts = [], needsOneOf } = this.typeOf(type);
    return [
      ...shapeErrors(this.pkg.shapes[type] ?? {}, inputs),
      ...conflicts
        .filter((names) => names.filter((name) => inputs[name] !== undefined).length > 1)
        .map((names) => `only one of ${names.join(", ")} can be set`),
      ...(needsOneOf?.every((name) => inputs[name] === undefined)
        ? [`one of ${needsOneOf.join(", ")} must be specified`]
        : []),
      ...limitErrors(limits, inputs, olds),
    ];
  }

  /** Adds defaults to the inputs as the provider does. An input that can conflict with another gets none. */
  checked(type: string, inputs: JsonObject): JsonObject {
    const { unreadDefaults, conflicts = [] } = this.typeOf(type);
    return { ...omit(unreadDefaults, conflicts.flat()), ...inputs };
  }

  /** Compares the inputs with the recorded state, as a Terraform provider does. */
  diff(type: string, state: JsonObject, inputs: JsonObject, id?: string): Difference {
    const rules = this.typeOf(type);
    const { replaces, sticky = [], suppresses, expects = [], defaults, unreadDefaults = {} } = rules;
    const unset: JsonObject = { ...defaults, ...unreadDefaults };
    const setIn = (values: JsonObject, name: string): Json | undefined =>
      values[name] === unset[name] ? undefined : values[name];
    const changed = difference(
      this.inputsOf(type).map(({ name }) => name),
      suppresses?.(inputs) ?? [],
    ).filter(
      (name) =>
        (!isAlike(setIn(inputs, name), setIn(state, name)) ||
          (name in unreadDefaults && state[name] === null)) &&
        (inputs[name] !== undefined || !sticky.includes(name)),
    );
    const lacking = expects.filter((name) => this.place.find(type, id)?.properties[name] && !state[name]);
    return {
      changed: [...changed, ...lacking],
      replacing: changed.filter((name) => replaces.includes(name)),
    };
  }

  /** As in a real cloud, the resource exists once the call is accepted, long before the call returns. */
  async create(type: string, inputs: JsonObject): Promise<{ id: string; state: JsonObject }> {
    const rules = this.typeOf(type);
    const { place } = this;
    const { setsLater = [] } = rules;
    const { resource, slow, ...made } = await this.withLock(() => {
      if (rules.launches && place.tenant.consumeFault("outOfStock")) throw this.pkg.refusals.outOfStock();
      if (rules.role && place.tenant.isFresh) notFound("EntityNotExist.Role", `role ${rules.role(inputs)}`);
      this.validate(type, inputs);
      const fresh = rules.idPrefix + randomBytes(8).toString("hex");
      const own = rules.idOf?.(inputs, fresh, place) ?? fresh;
      const id = rules.parent ? `${inputs[rules.parent]}:${own}` : own;
      if (place.find(type, id)) throw new Refusal("InvalidParameter.AlreadyExists", `${id} exists.`, 409);
      const properties = { ...rules.outputs?.(id, inputs, place), ...inputs, ...rules.sends?.(inputs) };
      const failed = rules.launches && place.tenant.consumeFault("halfMade");
      const resource = {
        id,
        type,
        region: place.region,
        properties,
        createdAt: place.tenant.now.toISOString(),
        failed,
      };
      this.store({ ...resource, properties: omit(properties, setsLater) });
      const state = {
        ...properties,
        ...pick(inputs, rules.unread ?? []),
        ...rules.reads?.(resource, place, inputs),
      };
      return { id, state, resource, slow: rules.launches && place.tenant.consumeFault("slow") };
    });
    await this.wait(rules.seconds);
    if (slow) await sleep(SLOW_FAULT_MS);
    if (resource.failed) throw new HalfMade(this.pkg.describeHalfMade(made.id, type), made.id, made.state);
    if (setsLater.length > 0) await this.withLock(() => place.find(type, made.id) && this.store(resource));
    return made;
  }

  /** What the cloud does not report stays as the state had it. */
  read(type: string, id: string, state: JsonObject): JsonObject | undefined {
    const { unread = [], reads, defaults, unreadDefaults = {}, whenGone } = this.typeOf(type);
    const resource = this.place.find(type, id);
    if (!resource && whenGone?.read) throw whenGone.read(id);
    const zeroes = Object.fromEntries(this.inputsOf(type).map(({ name, shape }) => [name, zeroOf(shape)]));
    return (
      resource && {
        ...omit({ ...zeroes, ...defaults, ...resource.properties }, unread),
        ...pick(state, unread),
        ...mapValues(unreadDefaults, (unset, name) => {
          const value = resource.properties[name] ?? unset;
          return value === unset && Object.keys(state).length === 0 ? null : value;
        }),
        ...reads?.(resource, this.place, state),
      }
    );
  }

  /** The state after an update, which records even what the cloud ignored. */
  updatedState(type: string, state: JsonObject, inputs: JsonObject): JsonObject {
    return { ...omit(state, this.diff(type, state, inputs).changed), ...inputs };
  }

  async update(type: string, id: string, state: JsonObject, inputs: JsonObject): Promise<JsonObject> {
    const { seconds, reads } = this.typeOf(type);
    const read = await this.withLock(() => {
      const resource = this.change(type, id, state, inputs);
      return reads?.(resource, this.place, inputs);
    });
    await this.wait(seconds / 3);
    return { ...this.updatedState(type, state, inputs), ...read };
  }

  async delete(type: string, id: string): Promise<void> {
    await this.withLock(() => this.remove(type, id));
    const { seconds, awaitDeletion } = this.typeOf(type);
    await this.wait(seconds / 2);
    if (awaitDeletion) await this.withLock(() => awaitDeletion(id, this.place));
  }

  private change(type: string, id: string, state: JsonObject, inputs: JsonObject): Resource {
    const { ignores = [], refuses = [], keeps = [], sends } = this.typeOf(type);
    const resource = this.place.find(type, id) ?? notFound("InvalidResourceId.NotFound", `resource ${id}`);
    const changed = this.diff(type, state, inputs).changed.filter(
      (name) => !ignores.includes(name) && (inputs[name] !== undefined || !keeps.includes(name)),
    );
    const fixed = changed.find((name) => refuses.includes(name));
    if (fixed) throw new Error(`field [${fixed}] is immutable, cannot be changed`);
    this.validate(type, inputs, resource);
    const sent = { ...pick(inputs, changed), ...sends?.(inputs, resource) };
    const updated = { ...resource, properties: { ...omit(resource.properties, changed), ...sent } };
    this.store(updated);
    return updated;
  }

  private remove(type: string, id: string): void {
    this.throwInjectedFault();
    const resource = this.place.find(type, id);
    const { validateDelete, whenGone, neverDeleted } = this.typeOf(type);
    if (neverDeleted) return;
    if (!resource && whenGone?.delete) throw whenGone.delete(id);
    if (resource) validateDelete?.(resource, this.place);
    if (resource?.properties.deletionProtection)
      throw new Refusal("OperationDenied.DeletionProtection", `${id} is protected from deletion.`);
    const isChild = (other: Resource): boolean =>
      Boolean(this.pkg.types[other.type]?.parent) && other.id.startsWith(`${id}:`);
    const { resources } = this.place.tenant;
    const user = resources.find(
      (other) =>
        !isChild(other) &&
        referencesOf(this.pkg.types[other.type], other.properties).some((reference) => reference.id === id),
    );
    if (user) throw new Refusal("DependencyViolation", `The resource ${id} is still used by ${user.id}.`);
    for (const child of resources.filter(isChild)) this.place.tenant.remove(child.id);
    this.place.tenant.remove(id);
  }

  private typeOf(type: string): ResourceType {
    const rules = this.pkg.types[type];
    if (!rules) throw new Error(`The Sandbox has no resource type ${type}`);
    return rules;
  }

  private inputsOf(type: string): Property[] {
    return propertiesOf(this.pkg.shapes[type] ?? {});
  }

  private store(resource: Resource): void {
    this.place.tenant.put({
      ...resource,
      properties: omit(resource.properties, this.typeOf(resource.type).secrets ?? []),
    });
  }

  private wait(seconds: number): Promise<void> {
    return sleep(seconds * this.pace * 1000);
  }

  private throwInjectedFault(): void {
    if (this.place.tenant.consumeFault("expired"))
      throw new Refusal("TokenExpired", "The credentials have expired.", 401);
    if (this.place.tenant.consumeFault("denied")) throw this.pkg.refusals.denied();
    if (this.place.tenant.consumeFault("throttled")) throw this.pkg.refusals.throttled();
  }

  private validate(type: string, inputs: JsonObject, previous?: Resource): void {
    const rules = this.typeOf(type);
    this.throwInjectedFault();
    for (const { path, type, id } of referencesOf(rules, inputs)) {
      if (![type].flat().some((one) => this.place.find(one, id)))
        throw new Refusal("InvalidParameter.NotFound", `The ${path} "${id}" does not exist.`, 404);
    }
    const [error] = limitErrors(rules.cloudLimits ?? {}, inputs, previous?.properties ?? {});
    if (error) throw new Refusal("InvalidParameter", error);
    const { unique } = rules;
    if (unique?.every((name) => inputs[name])) {
      const duplicate = this.place.all(type, pick(inputs, unique)).find(({ id }) => id !== previous?.id);
      const message = `${duplicate?.id} has the same ${unique.join(" and ")}.`;
      refuseIf(duplicate, "InvalidParameter.AlreadyExists", message, 409);
    }
    rules.validate?.(inputs, this.place, previous);
  }
}
