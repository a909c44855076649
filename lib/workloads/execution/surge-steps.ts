import { orderBy } from "es-toolkit";
import { sizeKey } from "@/lib/blueprints/size-key";
import { found } from "@/lib/platform/errors";
import { sizesOf } from "@/lib/provisioning/core/sizes";
import { supported } from "../store/open-workload";
import type { TaskNode } from "../tables";
import { sizeOf } from "../tasks/spec-size";
import { askCloud, type Progress, type Step, toStage } from "./step";

// A surge makes a pool larger than its spec for a while. One that autoscales is made so by a higher minimum.

/** Gives the most nodes that the spec allows. */
function ceilingOf({ workload }: Step): number {
  const {
    blueprint,
    revision: { spec },
  } = workload;
  const limit = blueprint.autoscalers(spec)[0]?.limits[0];
  return found(limit ? sizesOf(blueprint, spec)[sizeKey(limit)] : sizeOf(workload));
}

/** Gives the pool the size or the limits of its spec again, with room for the nodes that it must `keep`. Returns the cloud's task. */
export function restoreSize(step: Step, keep = 0): Promise<string | undefined> {
  const { workload } = step;
  const [pool, size] = [supported(workload.controls.pool), sizeOf(workload)];
  return size === undefined
    ? pool.setLimits(workload.plan.wanted, Math.max(keep, ceilingOf(step)))
    : pool.resize(Math.max(keep, size));
}

/** Asks for the batch's replacements until they are there, and lets the batch be drained once they are ready. */
export async function addReplacements(step: Step, batch: TaskNode[]): Promise<Progress> {
  const { task, workload, present } = step;
  if (task.state === "paused") return {};
  if (task.state === "stopped") return { cloudTaskId: null, nodes: toStage(batch, "done") };
  const { running, failure } = await askCloud(step);
  if (running || failure) return { failure };

  const [pool, size] = [supported(workload.controls.pool), sizeOf(workload)];
  const wanted = (size ?? task.size ?? 0) + batch.length;
  const max = Math.max(wanted, ceilingOf(step));
  if (present.length < wanted)
    return {
      cloudTaskId: (await (size === undefined ? pool.setLimits(wanted, max) : pool.resize(wanted))) ?? null,
    };
  // An old node that is down is not waited for, because it may be why the pool is rolled.
  const isOld = ({ id }: { id: string }): boolean => task.nodes.some((node) => node.id === id);
  if (present.filter((node) => node.state === "up" || isOld(node)).length < wanted) return {};
  // ACK would replace a node whose removal took the pool below its minimum.
  if (size === undefined) await pool.setLimits(workload.plan.wanted, max);
  return { cloudTaskId: null, nodes: toStage(batch, "draining") };
}

/** A stopped roll may have added nodes. They are drained like any other, because ACK would release them with their pods. */
export async function giveBackSurge(step: Step): Promise<Progress> {
  const { task, present } = step;
  const hasTried = task.nodes.some(({ extra }) => extra);
  const added = present.filter(
    ({ id, prepaid }) => !hasTried && !prepaid && !task.nodes.some((node) => node.id === id),
  );
  const extra = orderBy(added, ["startedAt"], ["desc"]).slice(
    0,
    Math.max(0, present.length - ceilingOf(step)),
  );
  if (extra.length > 0)
    return {
      nodes: [
        ...task.nodes,
        ...extra.map(({ id, name }): TaskNode => ({ id, name, extra: true, stage: "draining" })),
      ],
    };
  await restoreSize(step, present.length);
  return { over: true };
}
