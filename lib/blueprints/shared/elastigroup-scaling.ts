import { groupBy } from "es-toolkit";
import { type JsonObject, leaves, objectsIn } from "@/lib/platform/json";
import type { Autoscaler, ScalableSize } from "../blueprint";
import { sizeKey } from "../size-key";

// An Elastigroup's scheduled tasks and scaling policies can set its sizes, its maximum too.

const RULE_LISTS = ["scalingUpPolicies", "scalingDownPolicies", "scheduledTasks", "schedulingTasks"];
const CAPACITY = /(^|\.)((scale)?(min|max|target)Capacity|minimum|maximum|target)$/i;
const MAXIMUM = /(maxSize|[mM]axCapacity|\.maximum)$/;

export function scalesByItself(spec: JsonObject): boolean {
  return Object.keys(spec).some((name) => /^scaling\w+Policies$|^integration|Tasks$/.test(name));
}

export function maxNodesOf(spec: JsonObject): number {
  const maxima = leaves(spec).filter(([path]) => MAXIMUM.test(path));
  return Math.max(0, ...maxima.map(([, value]) => Number(value) || 0));
}

/** A size is keyed by its policy's name or its task's time, because an edit can reorder the list. */
function sizesSetByRules(spec: JsonObject): ScalableSize[] {
  const sizes = RULE_LISTS.flatMap((list) =>
    objectsIn(spec[list]).flatMap((rule, index) =>
      leaves(rule)
        .filter(([path, value]) => CAPACITY.test(path) && Number(value) >= 0)
        .map(([path]) => ({
          path: `${list}.${index}.${path}`,
          of: String(rule.policyName ?? rule.cronExpression ?? rule.frequency),
        })),
    ),
  );
  return Object.values(groupBy(sizes, sizeKey)).flatMap((duplicates) =>
    duplicates.map((size, index) => (index === 0 ? size : { ...size, of: `${size.of} (${index + 1})` })),
  );
}

export function groupAutoscalers(spec: JsonObject): Autoscaler[] {
  const { desiredCapacity, minSize, ondemandCount, onDemandCount } = spec;
  const floor = Math.max(
    ...[desiredCapacity, minSize, ondemandCount, onDemandCount].map((size) => Number(size ?? 0)),
  );
  return scalesByItself(spec)
    ? [
        { limits: [{ path: "maxSize" }], floor },
        { limits: sizesSetByRules(spec), floor: 0 },
      ]
    : [];
}
