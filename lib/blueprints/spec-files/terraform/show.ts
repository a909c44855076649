import { groupBy, mapValues, omit, uniq } from "es-toolkit";
import {
  isObject,
  type Json,
  type JsonObject,
  listOrEmpty,
  objectOrEmpty,
  objectsIn,
} from "@/lib/platform/json";
import { pending, pendingId, SECRET } from "@/lib/spec/placeholders";
import type { ForeignResource } from "../foreign";

// Reads what `terraform show -json` prints. The format is described at
// https://developer.hashicorp.com/terraform/internals/json-format

export function isShowOutput(content: JsonObject): boolean {
  return "format_version" in content;
}

/** `marks` has the shape of the value, with true where it is sensitive. */
function withoutSensitive(value: Json | undefined, marks: Json | undefined): Json {
  if (marks === true) return value ? SECRET : null;
  if (Array.isArray(value))
    return value.map((item, index) => withoutSensitive(item, listOrEmpty(marks)[index]));
  if (!isObject(value)) return value ?? null;
  return mapValues(value, (item, key) => withoutSensitive(item, objectOrEmpty(marks)[key]));
}

function blockAddress(address: string): string {
  return address.replace(/\[[^[]*\]$/, "");
}

function resourceOf({ address, type, name, index }: JsonObject, values: Json): ForeignResource {
  const { id, ...properties } = objectOrEmpty(values);
  const copyOf = { address: blockAddress(String(address)), name: String(name) };
  return {
    type: String(type),
    address: String(address),
    name: index === undefined ? String(name) : `${name}-${index}`,
    id: id ? String(id) : pendingId(String(address)),
    copyOf: index === undefined ? undefined : copyOf,
    properties,
    recorded: true,
  };
}

function stateResources({ resources, child_modules: children }: JsonObject): ForeignResource[] {
  return [
    ...objectsIn(resources)
      .filter(({ mode, deposed_key: deposed }) => mode !== "data" && !deposed)
      .map((one) => resourceOf(one, withoutSensitive(one.values, one.sensitive_values))),
    ...objectsIn(children).flatMap(stateResources),
  ];
}

/** Lists each resource's block, by its address without indexes. */
function blocksOf({ resources, module_calls: calls }: JsonObject, prefix = ""): [string, JsonObject][] {
  return [
    ...objectsIn(resources).map((block): [string, JsonObject] => [prefix + block.address, block]),
    ...Object.entries(objectOrEmpty(calls)).flatMap(([name, call]) =>
      blocksOf(objectOrEmpty(objectOrEmpty(call).module), `${prefix}module.${name}.`),
    ),
  ];
}

function withoutIndexes(address: string): string {
  return address.replace(/\[(?:\d+|"[^"]*")\]/g, "");
}

/** Gives the addresses of the resources that an expression refers to, if it uses only their ids. */
type IdFinder = (references: string[]) => string[];

/**
 * Puts a placeholder where the plan does not know a value that the configuration sets.
 * What the provider will compute is unknown too, but has no expression.
 */
function withUnknown(
  value: Json | undefined,
  marks: Json | undefined,
  expression: Json | undefined,
  ids: IdFinder,
): Json {
  const references = listOrEmpty(objectOrEmpty(expression).references).map(String);
  if (marks === true) {
    if (references.length === 0) return null;
    const [only, another] = ids(references);
    return only && !another ? pendingId(only) : pending(references[0] ?? "");
  }
  if (Array.isArray(marks)) {
    const sources = marks.every((mark) => mark === true) ? ids(references) : [];
    if (sources.length === marks.length) return sources.map(pendingId);
    // A plan lists no expressions for a `dynamic` block.
    const ofRow = (index: number): Json =>
      Array.isArray(expression) ? (expression[index] ?? {}) : (expression ?? { references: ["dynamic"] });
    return marks.map((mark, index) => withUnknown(listOrEmpty(value)[index], mark, ofRow(index), () => []));
  }
  if (!isObject(marks)) return value ?? null;
  const inner = (key: string): Json | undefined =>
    references.length > 0 ? expression : objectOrEmpty(expression)[key];
  return {
    ...objectOrEmpty(value),
    ...mapValues(marks, (mark, key) => withUnknown(objectOrEmpty(value)[key], mark, inner(String(key)), ids)),
  };
}

/** The providers fill these lists in where a file leaves them out, so a plan never knows them. */
const COMPUTED_ROWS = ["application", "data_volumes", "extensions", "secondary_network_interfaces"];

function plannedResources({
  resource_changes: all,
  configuration,
  variables,
}: JsonObject): ForeignResource[] {
  const { root_module: root, provider_config: providers } = objectOrEmpty(configuration);
  const blocks = new Map(blocksOf(objectOrEmpty(root)));
  const changes = objectsIn(all).filter(({ mode, change }) => mode !== "data" && objectOrEmpty(change).after);
  const addresses = changes.map(({ address }) => String(address));
  const copies = new Map([
    ...Object.entries(groupBy(addresses, blockAddress)),
    ...addresses.map((address): [string, string[]] => [address, [address]]),
  ]);

  /** Beside `a.b[0].id`, the references list `a.b[0]` and `a.b`. A splat lists only `a.b`. */
  function idsIn(prefix: string, references: string[]): string[] {
    const longest = references.filter((one, index) => !references[index - 1]?.startsWith(one));
    const found = uniq(longest).map((reference) => copies.get(prefix + reference.replace(/\.id$/, "")));
    return found.includes(undefined) ? [] : found.flatMap((some) => some ?? []);
  }

  function regionOf({ provider_config_key: key }: JsonObject): string | undefined {
    const { expressions, module_address: module } = objectOrEmpty(objectOrEmpty(providers)[String(key)]);
    const { constant_value: constant, references } = objectOrEmpty(objectOrEmpty(expressions).region);
    const [reference, another] = listOrEmpty(references).map(String);
    if (!reference) return constant ? String(constant) : undefined;
    const { value } = objectOrEmpty(objectOrEmpty(variables)[reference.replace(/^var\./, "")]);
    return typeof value === "string" && !another && !module ? value : pending(reference);
  }

  return changes.map((one) => {
    const { after, after_unknown: unknown, after_sensitive: sensitive } = objectOrEmpty(one.change);
    const block = blocks.get(withoutIndexes(String(one.address))) ?? {};
    const prefix = one.module_address ? `${one.module_address}.` : "";
    const values = withUnknown(after, omit(objectOrEmpty(unknown), ["id"]), block.expressions, (references) =>
      idsIn(prefix, references),
    );
    return {
      ...resourceOf(one, withoutSensitive(values, sensitive)),
      region: regionOf(block),
      unknown: Object.entries(objectOrEmpty(unknown)).flatMap(([name, mark]) =>
        mark === true && objectOrEmpty(values)[name] === null && !COMPUTED_ROWS.includes(name) ? name : [],
      ),
    };
  });
}

/** Lists the resources of a state, or those that a plan keeps or creates. */
export function showOutputResources(content: JsonObject): ForeignResource[] {
  return "planned_values" in content || "resource_changes" in content
    ? plannedResources(content)
    : stateResources(objectOrEmpty(objectOrEmpty(content.values).root_module));
}
