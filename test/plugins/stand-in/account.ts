import { randomBytes } from "node:crypto";
import { cloneDeep, isPlainObject } from "es-toolkit";
import { leaves } from "@/lib/platform/json";
import { Refusal } from "@/lib/sandbox/refusal";
import { Tenant } from "@/lib/sandbox/tenant";

/** One sort of object in a cloud's API. */
export interface Kind {
  /** The code and status that the API answers with for one that does not exist. */
  missing: [code: string, status: number];
  /** The path of its name, which a person could change in the cloud's console. */
  name?: string;
  /** The paths that the vendor's reference says are only for machines that start later. */
  forNewNodes?: RegExp;
  /** For one of those, the path of the value that the running machines have, which a call may also set. */
  onNodes?(path: string): string;
}

export const newId = (prefix) => prefix + randomBytes(8).toString("hex");

/** Objects are merged, lists are replaced, and `null` clears. */
export function patch(target, changes) {
  for (const [key, value] of Object.entries(changes ?? {})) {
    if (value === null) Reflect.deleteProperty(target, key);
    else if (isPlainObject(value)) target[key] = patch(isPlainObject(target[key]) ? target[key] : {}, value);
    else if (value !== undefined) target[key] = value;
  }
  return target;
}

/** What one key can reach. Objects are kept as the API shows them, under the id that their provider gives them. */
export class Account {
  readonly key = newId("STANDIN");
  /** The Sandbox answers for what is the same in every account: zones, types, images and prices. */
  readonly catalog = new Tenant(`SBX${"0".repeat(20)}`, {}, () => {});
  objects = new Map<string, { kind: Kind; id: string; body; parent?: string }>();
  /** Every call that changed something, or could have. */
  readonly writes: { action: string; input }[] = [];
  /** It is awaited between a write and its reply. */
  afterWrite: (action: string) => unknown = () => {};

  /** An object goes when its `parent` does. */
  add(kind, id, body, parent?) {
    if (this.objects.has(id)) throw new Refusal("InvalidParameter.AlreadyExists", `${id} exists.`, 409);
    this.objects.set(id, { kind, id, body, parent });
    return body;
  }

  all(kind, parent?) {
    return [...this.objects.values()]
      .filter((one) => one.kind === kind && (!parent || one.parent === parent))
      .map(({ body }) => body);
  }

  find(kind, id) {
    const object = this.objects.get(id);
    return object?.kind === kind ? object.body : undefined;
  }

  get(kind, id) {
    const [code, status] = kind.missing;
    const body = this.find(kind, id);
    if (!body) throw new Refusal(code, `The specified resource ${id} does not exist.`, status);
    return body;
  }

  remove(kind, id) {
    this.get(kind, id);
    const [user] = this.usersOf(id);
    if (user) throw new Refusal("DependencyViolation", `The resource ${id} is used by ${user.id}.`);
    this.removeWithUsers(id);
  }

  /** A person who deletes something in the console first has to delete what uses it. */
  removeWithUsers(id) {
    const children = [...this.objects.values()].filter(({ parent }) => parent === id);
    this.objects.delete(id);
    for (const other of [...children, ...this.usersOf(id)]) this.removeWithUsers(other.id);
  }

  snapshot() {
    return new Map([...this.objects].map(([id, one]) => [id, { ...one, body: cloneDeep(one.body) }]));
  }

  private usersOf(id) {
    return [...this.objects.values()].filter(
      (other) => other.id !== id && other.parent !== id && leaves(other.body).some(([, leaf]) => leaf === id),
    );
  }
}
