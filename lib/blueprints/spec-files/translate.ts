import { groupBy, mapValues, omit, partition, uniq } from "es-toolkit";
import { invalid } from "@/lib/platform/errors";
import { firstIssues, type Issue, joinPath, MAX_FILE_ISSUES } from "@/lib/platform/issues";
import type { JsonObject } from "@/lib/platform/json";
import { isPendingId, isPlaceholder, referenceIn } from "@/lib/spec/placeholders";
import type { Coverage } from "../blueprint";
import { withCopiesMerged } from "./copies";
import type { ForeignResource } from "./foreign";
import { neighboursIn } from "./neighbours";
import type { Kind, LoadedSpec } from "./spec-file";
import { specOf } from "./spec-of";

const MAX_TYPES_NAMED = 30;
const NOTES_PER_FILE = 50_000;

function coverageOf({ blueprint }: Kind, { type }: ForeignResource): Coverage | undefined {
  return blueprint.coverage.find((one) => one.type === type || one.terraform === type);
}

/** Makes a separate resource of the properties that belong to another blueprint. */
function withPartsSplitOff(kinds: Kind[], resource: ForeignResource): ForeignResource[] {
  const { translation } = kinds.find((kind) => coverageOf(kind, resource))?.blueprint ?? {};
  const split = translation?.split?.(resource.properties, resource.id);
  if (!split) return [resource];
  const { rest, type, suffix, properties } = split;
  return [
    { ...resource, properties: rest },
    { ...resource, type, id: undefined, name: `${resource.name}-${suffix}`, properties },
  ];
}

/** A cluster and every reference to it get the same key, even a reference with an unknown index. */
function keyOf(id: JsonObject[string]): string {
  if (!isPlaceholder(id)) return `=${id}`;
  return isPendingId(id) ? `=${id}` : `~${referenceIn(id).split(/[.[]/, 2).join(".")}`;
}

/** Makes a spec of each resource that this blueprint can hold. A queue or addon joins its cluster's spec. */
function specsOf(
  kind: Kind,
  resources: ForeignResource[],
  byId: Map<string, ForeignResource>,
  taken: Set<ForeignResource>,
): LoadedSpec[] {
  const { translation, coverage } = kind.blueprint;
  const fieldFor = (resource: ForeignResource): string | undefined =>
    coverageOf(kind, resource)?.renamed?.[""];
  const [parts, wholes] = partition(
    resources.filter((resource) => coverageOf(kind, resource)),
    (resource) => Boolean(fieldFor(resource)),
  );
  const partsOf = groupBy(parts, ({ properties }) => keyOf(properties.cluster_id ?? properties.clusterId));
  for (const whole of wholes) taken.add(whole);
  const merged = translation?.copies
    ? withCopiesMerged(wholes, translation.copies, coverage[0] ?? {})
    : wholes;
  return merged.map((whole) => {
    const own = [
      ...(partsOf[keyOf(whole.id)] ?? []),
      ...(partsOf[`~${whole.copyOf?.address ?? whole.address}`] ?? []),
    ];
    for (const part of own) taken.add(part);
    const lists = mapValues(
      groupBy(own, (part) => fieldFor(part) ?? ""),
      (rows) => rows.map(({ properties, copies }) => copies ?? omit(properties, ["cluster_id", "clusterId"])),
    );
    const properties = { ...coverageOf(kind, whole)?.given, ...whole.properties, ...lists };
    const notes: Issue[] = [];
    if (whole.copies) {
      const params = { reference: referenceIn(whole.copies) };
      notes.push({ path: joinPath(whole.address, "count"), code: "copiesOpen", params });
    }
    const spec = specOf(kind, { ...whole, properties }, neighboursIn(byId, taken, notes));
    return { ...spec, notes: [...spec.notes, ...notes] };
  });
}

/** A Terraform plan resolves these references, but not future ids or values that the file leaves out. */
const EVALUATED_IN_PLAN = /^(var|local|data|module|terraform)\.|^(?!sensitive|base64decode)\w+\(/;

function needsPlan({ questions, notes }: LoadedSpec): boolean {
  return (
    notes.some(({ code }) => code === "copiesOpen" || code === "blockOpen") ||
    questions.some(({ dependsOn }) => EVALUATED_IN_PLAN.test(dependsOn))
  );
}

/** A file's specs share a limit on notes. `notTaken` notes say the least, so they are dropped first. */
function fewerNotes(notes: Issue[], specs: number): Issue[] {
  const [minor, major] = partition(notes, ({ code }) => code === "notTaken");
  const limit = Math.min(MAX_FILE_ISSUES, Math.floor(NOTES_PER_FILE / specs));
  return notes.length > limit ? firstIssues([...major, ...minor], limit) : notes;
}

export function translateResources(kinds: Kind[], given: ForeignResource[]): LoadedSpec[] {
  const resources = given.flatMap((resource) => withPartsSplitOff(kinds, resource));
  const byId = new Map(resources.flatMap((resource) => (resource.id ? [[resource.id, resource]] : [])));
  const taken = new Set<ForeignResource>();
  const specs = kinds.flatMap((kind) => specsOf(kind, resources, byId, taken));

  const left = uniq(resources.filter((resource) => !taken.has(resource)).map(({ type }) => type));
  const types = (left.length > MAX_TYPES_NAMED ? [...left.slice(0, MAX_TYPES_NAMED), "…"] : left).join(", ");
  const hasModules = left.some((type) => type.startsWith("module."));
  const offer = given.some(({ recorded }) => recorded) ? [] : [{ path: "", code: "needsPlan" }];
  if (specs.length === 0)
    throw invalid([
      { path: "", code: "nothingToLoad", params: { types: types || "none" } },
      ...(hasModules ? offer : []),
    ]);
  const others = types ? [{ path: "", code: "otherResources", params: { types } }] : [];
  return specs.map((spec) => ({
    ...spec,
    notes: [
      ...fewerNotes(spec.notes, specs.length),
      ...(hasModules || needsPlan(spec) ? offer : []),
      ...others,
    ],
  }));
}
