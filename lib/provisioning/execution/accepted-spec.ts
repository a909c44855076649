import { cloneDeep, isEqual, mapValues, omit, uniqWith } from "es-toolkit";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import { OWNER_TAG } from "@/lib/blueprints/tags";
import type { Program } from "@/lib/engine/program";
import type { Drifted } from "@/lib/engine/types";
import { isError, rootOf } from "@/lib/platform/issues";
import { isObject, type Json, type JsonObject, objectOrEmpty, objectsIn } from "@/lib/platform/json";
import { fromProvider } from "@/lib/spec/wire";

function withoutOwnerTag(value: Json | undefined): Json | undefined {
  if (Array.isArray(value)) return value.filter((row) => objectOrEmpty(row).key !== OWNER_TAG);
  return isObject(value) ? omit(value, [OWNER_TAG]) : value;
}

/** The spec with each drifted input that a field stands for set to the cloud's value. Nothing if there is none. */
export function acceptedSpec(
  blueprint: Blueprint,
  spec: JsonObject,
  program: Program,
  drifted: Drifted[],
): JsonObject | undefined {
  const accepted = cloneDeep(spec);
  for (const { name, type, changes, properties } of drifted) {
    const coverage = blueprint.coverage.find((one) => one.type === type);
    if (!coverage && type !== blueprint.mainType) continue;
    // A resource stands for the whole spec, or for one row of a list.
    const listName = coverage?.renamed?.[""];
    const control = listName ? blueprint.fields[listName]?.control : undefined;
    const alike = program.resources.filter((one) => one.type === type);
    const row = alike.findIndex((one) => one.name === name);
    const inCloud = (input: string): Json[] =>
      alike.map(
        (one) => (drifted.find((other) => other.name === one.name)?.properties ?? one.inputs)[input] ?? null,
      );
    const fields =
      control?.kind === "list" && control.item.control.kind === "group"
        ? control.item.control.fields
        : blueprint.fields;
    const target = listName ? objectsIn(accepted[listName])[row] : accepted;
    const actual = fromProvider(fields, mapValues(properties, withoutOwnerTag));
    for (const input of changes.map(({ path }) => rootOf(path))) {
      const perResource = coverage?.perResource?.[input];
      // One field cannot hold what only some of its resources have.
      const agree = listName || uniqWith(inCloud(input), isEqual).length === 1;
      if (perResource) accepted[perResource] = inCloud(input);
      else if (target && agree && fields[input] && fields[input].control.kind !== "secret")
        target[input] = actual[input];
    }
  }
  // The cloud has these values already, so they are not an edit that it could refuse.
  const { values, issues } = blueprint.read(accepted, accepted);
  return issues.some(isError) || isEqual(values, spec) ? undefined : values;
}
