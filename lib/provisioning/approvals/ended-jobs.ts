import { uniq } from "es-toolkit";
import { loadBlueprint } from "@/lib/blueprints/registry";
import type { RunningJob, Services } from "@/lib/identity/core/context";
import { isDestructive } from "../core/plan";
import { revisionOf, runningSpec } from "../store/revisions";
import type { Deployment, Run } from "../tables";

/** The running jobs that a plan would end: with their cluster, with their queue, or because that gets too small for them. */
export async function jobsEndedBy(
  { db, runningJobs }: Services,
  run: Run,
  deployment: Deployment,
): Promise<RunningJob[]> {
  const blueprint = await loadBlueprint(deployment.blueprintId);
  const jobs = blueprint.workload === "jobs" ? await runningJobs(db, deployment.id) : [];
  if (jobs.length === 0) return [];

  const before = blueprint.queues((await runningSpec(db, deployment)) ?? {});
  const after = blueprint.queues((await revisionOf(db, deployment.id, run.revision)).spec);
  const doomed = (run.plan?.steps ?? [])
    .filter((step) => isDestructive(step) && blueprint.resourceTypes[step.type]?.category === "compute")
    .map(({ name }) => name);
  if (doomed.some((name) => !before.some(({ resource }) => resource === name))) return jobs;

  return before.flatMap(({ name, resource, most }) => {
    const own = jobs.filter(({ queue }) => queue === name);
    const limit = after.find((queue) => queue.name === name)?.most ?? most;
    const tooSmall = limit < most && limit < uniq(own.flatMap(({ hosts }) => hosts)).length;
    return doomed.includes(resource) || tooSmall ? own : [];
  });
}
