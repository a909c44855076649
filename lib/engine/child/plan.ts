import type { OpType, StepEventMetadata } from "@pulumi/pulumi/automation/index.js";
import { groupBy, isEqual, union, uniq } from "es-toolkit";
import { rootOf } from "@/lib/platform/issues";
import { isObject, type Json, type JsonObject } from "@/lib/platform/json";
import { isCloudResource, nameOf } from "../internals/names";
import { isBookkeeping, isSecret, UNKNOWN } from "../internals/values";
import type { Action, PlanStep, PlanValue, PropertyChange, ResourceRecord } from "../types";

const ACTION_OF: Partial<Record<OpType, Action>> = {
  same: "same",
  create: "create",
  update: "update",
  delete: "delete",
  replace: "replace",
  "create-replacement": "replace",
  "delete-replaced": "delete",
};

function flatten(value: Json | undefined, path: string): [string, PlanValue][] {
  if (value === undefined || value === null) return [];
  if (isSecret(value)) return [[path, { hidden: "secret" }]];
  if (value === UNKNOWN) return [[path, { hidden: "unknown" }]];
  if (Array.isArray(value)) return value.flatMap((item, index) => flatten(item, `${path}[${index}]`));
  if (!isObject(value)) return [[path, value]];
  return Object.entries(value).flatMap(([key, item]) =>
    isBookkeeping(key) ? [] : flatten(item, `${path}.${key}`),
  );
}

type Pair = Omit<PropertyChange, "causesReplacement">;

function pairsOf(key: string, before: Json | undefined, after: Json | undefined): Pair[] {
  const [olds, news] = [new Map(flatten(before, key)), new Map(flatten(after, key))];
  return union([...olds.keys()], [...news.keys()]).map((path) => ({
    path,
    before: olds.get(path),
    after: news.get(path),
  }));
}

/** Lists the changes in a property that differs. If it is declared as before, the value that was read differs. */
function changesOf(key: string, old: StepEventMetadata["old"], after: JsonObject): Pair[] {
  const declared = pairsOf(key, { ...old?.outputs, ...old?.inputs }[key], after[key]);
  const edited = declared.filter((pair) => !isEqual(pair.before, pair.after));
  const read = pairsOf(key, old?.outputs[key], after[key]).filter(
    (pair) => (pair.before || pair.after) && !isEqual(pair.before, pair.after),
  );
  // A changed secret equals its old self here, since both are hidden, so it is in neither list.
  return [edited, read].find((pairs) => pairs.length > 0) ?? declared;
}

/** Lists the top-level inputs that differ, and those of them that replace the resource. */
export function differencesOf({
  keys,
  diffs,
  detailedDiff,
}: StepEventMetadata): Record<"differing" | "causes", string[]> {
  const detailed = Object.entries(detailedDiff ?? {});
  const causes = [
    ...(keys ?? []),
    ...detailed.filter(([, diff]) => diff.diffKind.endsWith("replace")).map(([path]) => path),
  ].map(rootOf);
  return {
    causes,
    differing: uniq([...causes, ...(diffs ?? []), ...detailed.map(([path]) => path)].map(rootOf)),
  };
}

function toStep(events: StepEventMetadata[]): PlanStep[] {
  const actions = events.map(({ op }) => ACTION_OF[op]);
  const action = actions.includes("replace")
    ? "replace"
    : (actions.find((one) => one !== "same") ?? actions[0]);
  const main = events.find(({ op }) => op === "replace") ?? events[actions.indexOf(action)];
  if (!main || !action) return [];

  const old = action === "create" ? undefined : main.old;
  const after: JsonObject = main.new?.inputs ?? {};
  const { differing, causes } = differencesOf(main);
  const keys = action === "create" ? Object.keys(after).filter((key) => !isBookkeeping(key)) : differing;
  return [
    {
      ...nameOf(main.urn),
      action,
      id: main.old?.id || undefined,
      deleteFirst: action === "replace" && events[0]?.op === "delete-replaced",
      changes: keys.flatMap((key) =>
        changesOf(key, old, after).map((pair) => ({
          ...pair,
          causesReplacement: action === "replace" && causes.includes(key),
        })),
      ),
    },
  ];
}

/**
 * Folds the engine's steps, of which a replacement has three, into one per resource. A replacement that failed
 * can leave two resources with one URN, so the id tells them apart.
 */
export function planSteps(events: StepEventMetadata[], existing: ResourceRecord[]): PlanStep[] {
  const byResource = groupBy(
    events.filter(({ urn }) => isCloudResource(urn)),
    ({ urn, old }) => `${urn} ${old?.id ?? ""}`,
  );
  const steps = Object.values(byResource).flatMap(toStep);
  const untouched = existing.filter(
    (resource) => !steps.some(({ name, type }) => name === resource.name && type === resource.type),
  );
  return steps.concat(untouched.map((one) => ({ ...one, action: "same", deleteFirst: false, changes: [] })));
}
