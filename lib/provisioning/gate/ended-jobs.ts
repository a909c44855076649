import { uniq } from "es-toolkit";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import type { Activity, OpenJob } from "@/lib/identity/core/context";
import type { JsonObject } from "@/lib/platform/json";
import { isDestructive, type RunPlan } from "../core/plan";

/** The jobs that a plan would end: with their cluster, with their queue, or because that gets too small for them. */
export function jobsEndedBy(
  { steps }: RunPlan,
  blueprint: Blueprint,
  [running, next]: [JsonObject, JsonObject],
  { jobs, jobsKnown }: Activity,
): { jobs: OpenJob[]; unknown: boolean } {
  const [before, after] = [blueprint.queues(running), blueprint.queues(next)];
  const doomed = steps
    .filter((step) => isDestructive(step) && blueprint.resourceTypes[step.type]?.category === "compute")
    .map(({ name }) => name);
  if (doomed.some((name) => !before.some(({ resource }) => resource === name)))
    return { jobs, unknown: !jobsKnown };

  const shrunk = before.flatMap(({ name, resource, most }) => {
    const limit = after.find((queue) => queue.name === name)?.most ?? most;
    return doomed.includes(resource) || limit < most ? [{ name, resource, limit }] : [];
  });
  const ended = shrunk.flatMap(({ name, resource, limit }) => {
    const own = jobs.filter(({ queue }) => queue === name);
    if (doomed.includes(resource)) return own;
    // A job that waits is not ended by a smaller queue.
    const started = own.filter(({ hosts }) => hosts.length > 0);
    return limit < uniq(started.flatMap(({ hosts }) => hosts)).length ? started : [];
  });
  return { jobs: ended, unknown: !jobsKnown && shrunk.length > 0 };
}
