import type { WorkerNode } from "@/lib/clouds/controls";
import type { TaskKind } from "../core/names";
import type { TaskNode } from "../tables";
import { askCloud, type Progress, type Step } from "./step";

/** The state that a call leads its nodes to. After any other, they are gone. */
const GOALS: Partial<Record<TaskKind, WorkerNode["state"]>> = {
  add: "up",
  start: "up",
  reboot: "up",
  stop: "stopped",
};

/** Looks at what has become of one call. Stopping such a task only ends the wait. */
export async function followCall(step: Step): Promise<Progress> {
  const { task, present } = step;
  if (task.state === "stopped") return { over: true };
  const { running, stopped, failure } = await askCloud(step);
  if (stopped) return { over: true, state: "stopped" };
  if (running || failure) return { failure };
  if (task.kind === "resize") return { over: present.length === task.size };

  const nodes = task.nodes.map((node): TaskNode => {
    const { name = node.name, state } = present.find(({ id }) => id === node.id) ?? {};
    return { ...node, name, stage: state === GOALS[task.kind] ? "done" : node.stage };
  });
  if (nodes.some(({ stage }) => stage !== "done")) return { nodes };
  // Short of stock, E-HPC starts what it can.
  if (task.size && nodes.length < task.size)
    return { nodes, failure: { code: "fewerNodes", params: { count: nodes.length, wanted: task.size } } };
  return { nodes, over: true };
}
