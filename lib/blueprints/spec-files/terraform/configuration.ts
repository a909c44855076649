import { posix } from "node:path";
import { mapValues, omit, pickBy, range } from "es-toolkit";
import { castArray } from "es-toolkit/compat";
import { isObject, type Json, type JsonObject, objectOrEmpty } from "@/lib/platform/json";
import {
  derivedFrom,
  isPlaceholder,
  pending,
  pendingId,
  placeholderIn,
  SECRET,
} from "@/lib/spec/placeholders";
import { type ForeignResource, instanceAddress, MAX_RESOURCES } from "../foreign";
import { refusal } from "../parsed";
import { addTemplates, bind, type BodyScope, type Templates, valueIn } from "./bodies";
import type { Folder } from "./folder";
import { isTemplate, parseTemplateFile } from "./syntax";
import { asResource, entriesOf, toNumber, unlessFailed } from "./values";
import { converted } from "./variable-types";

const META_ARGUMENTS = ["count", "for_each", "provider", "depends_on"];

/** The JSON form writes a type or a provider without `${…}`. */
function asTemplate(written: Json | undefined): string {
  return isTemplate(String(written)) ? String(written) : `\${${written}}`;
}

function typeOf(address: string): string {
  return address.replace(/\..*/s, "");
}

/** The provider can fill in a null argument or a block, so other resources see only the plain arguments. */
function attributesOf({ address, properties, id }: ForeignResource): JsonObject {
  const plain = pickBy(properties, (value) => value !== null && !castArray(value).some(isObject));
  return asResource(address, { ...plain, id });
}

/** Evaluates a module on demand, and each of its variables, locals and resources once. */
class Configuration implements BodyScope {
  readonly names = new Map<string, Json>();
  private readonly values = new Map<string, Json>();
  private readonly instances = new Map<string, ForeignResource[]>();
  private made = 0;

  constructor(
    private readonly folder: Folder,
    readonly templates: Templates,
    private readonly wanted: Set<string>,
  ) {}

  readonly lookUp = (root: string, name: string): Json => {
    const address = `${root}.${name}`;
    if (!this.values.has(address)) {
      // The placeholder is set first, so that a circular reference ends.
      this.values.set(address, pending(address));
      const value = unlessFailed(() => this.find(root, name));
      if (value !== undefined) this.values.set(address, value);
    }
    return this.values.get(address) ?? null;
  };

  /** A browser sends no folders, so a file is found by its name. */
  readonly file: BodyScope["file"] = (path) => {
    const [file, duplicate] = this.folder.attachments.filter(
      ({ name }) => posix.basename(name) === posix.basename(path),
    );
    return file && !duplicate ? { text: file.text, template: this.templates.get(file.text) } : undefined;
  };

  resources(): ForeignResource[] {
    return [...this.folder.resources.keys()].flatMap((address) => {
      const type = typeOf(address);
      this.lookUp(type, address.slice(type.length + 1));
      const instances = this.instances.get(address) ?? [{ type, address, properties: {} }];
      // The notes name a block with no copies, because the cause is often a variable that was not set.
      return instances.length > 0 ? instances : [{ type: `${address} (count = 0)`, address, properties: {} }];
    });
  }

  private find(root: string, name: string): Json {
    const address = `${root}.${name}`;
    if (root === "var") return this.variable(name);
    if (address === "path.module" || address === "path.root") return ".";
    const local = root === "local" ? this.folder.locals.get(name) : undefined;
    if (local !== undefined) return valueIn(local, this);
    const body = this.wanted.has(root) && this.folder.resources.get(address);
    return body ? this.resource(root, name, body) : pending(address);
  }

  private variable(name: string): Json {
    const { default: fallback, type, sensitive, nullable } = this.folder.variables.get(name) ?? {};
    const input = this.folder.inputs.get(name);
    const written = input === undefined || (input === null && nullable === false) ? fallback : input;
    // An empty secret says only that none is set.
    if (String(sensitive) === "true" && written !== null && written !== "") return SECRET;
    if (written === undefined) return pending(`var.${name}`);
    return converted(valueIn(written, this), this.templates.get(asTemplate(type)), this);
  }

  private region(type: string, provider: Json | undefined): string | undefined {
    const name = provider ? String(provider).replace(/[${}]/g, "") : type.replace(/_.*/s, "");
    const region = valueIn(this.folder.providers.get(name)?.region ?? null, this);
    return region ? String(region) : undefined;
  }

  /** Gives each copy's index or key with the names that it binds, or a placeholder if they are unknown. */
  private copies({ count, for_each: each }: JsonObject): [string | number, JsonObject][] | string {
    const given = valueIn(count ?? each ?? null, this);
    const open = isObject(given) ? undefined : placeholderIn(given);
    if (open) return derivedFrom(open);
    if (count === undefined) {
      if (typeof given !== "object" || given === null) return pending("for_each");
      return entriesOf(given).map(([at, value]) => {
        const key = String(Array.isArray(given) ? value : at);
        return [key, { each: { key, value } }];
      });
    }
    const size = unlessFailed(() => toNumber(given));
    if (typeof size !== "number" || !Number.isInteger(size) || size < 0) return pending("count");
    return range(Math.min(size, MAX_RESOURCES + 1)).map((index) => [index, { count: { index } }]);
  }

  private resource(type: string, name: string, body: JsonObject): Json {
    const block = { address: `${type}.${name}`, name };
    const instance = (more: Partial<ForeignResource>, names: JsonObject = {}): ForeignResource => {
      if (++this.made > MAX_RESOURCES) throw refusal("maxItems", { params: { limit: MAX_RESOURCES } });
      const properties = objectOrEmpty(valueIn(omit(body, META_ARGUMENTS), bind(this, names)));
      const id = pendingId(more.address ?? block.address);
      return { type, ...block, id, region: this.region(type, body.provider), properties, ...more };
    };

    const copies = body.count === undefined && body.for_each === undefined ? undefined : this.copies(body);
    if (!Array.isArray(copies)) {
      const only = instance({ copies });
      this.instances.set(block.address, [only]);
      return isPlaceholder(copies) ? pending(block.address) : attributesOf(only);
    }
    const made = copies.map(([key, names]): [string | number, ForeignResource] => {
      const address = instanceAddress(block.address, key);
      const alone = copies.length === 1 && typeof key === "number";
      return [key, instance({ address, name: alone ? name : `${name}-${key}`, copyOf: block }, names)];
    });
    const instances = made.map(([, one]) => one);
    this.instances.set(block.address, instances);
    return body.count === undefined
      ? mapValues(Object.fromEntries(made), attributesOf)
      : instances.map(attributesOf);
  }
}

/** Evaluates only resources of the `wanted` types. Other resources and modules are only named. */
export async function configuredResources(folder: Folder, wanted: Set<string>): Promise<ForeignResource[]> {
  const templates: Templates = new Map();
  await addTemplates(templates, [
    [...folder.resources].flatMap(([address, body]) => (wanted.has(typeOf(address)) ? [body] : [])),
    [...folder.variables.values()].map(({ type, default: fallback = null }): Json => [
      asTemplate(type),
      fallback,
    ]),
    [...folder.providers.values()].map(({ region = null }) => region),
    [...folder.locals.values()],
    [...folder.inputs.values()],
  ]);
  if ([...templates.keys()].some((text) => text.includes("templatefile(")))
    for (const file of folder.attachments) templates.set(file.text, await parseTemplateFile(file));
  const modules = folder.modules.map((name) => ({ type: `module.${name}`, address: name, properties: {} }));
  return [...new Configuration(folder, templates, wanted).resources(), ...modules];
}
