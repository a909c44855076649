import type { WorkerNode } from "@/lib/clouds/controls";
import { type WritableControls, WRITER } from "@/lib/clouds/writer";
import { accessTo } from "@/lib/identity/accounts/access";
import type { Services } from "@/lib/identity/core/context";
import type { Problem } from "@/lib/platform/errors";
import type { Deployment } from "@/lib/provisioning/tables";
import type { TaskKind } from "../core/names";
import { type OpenWorkload, openWorkload, supported } from "../store/open-workload";
import type { NodeTask, TaskNode } from "../tables";

export interface WritableWorkload extends OpenWorkload {
  controls: WritableControls;
}

export async function openForWriting(
  services: Services,
  deployment: Deployment,
): Promise<WritableWorkload | undefined> {
  const workload = await openWorkload(services, deployment);
  if (!workload) return undefined;
  const writer = services.clouds[WRITER](accessTo(services.vault, workload.account), deployment.region);
  return { ...workload, controls: writer.controls(workload.plan.source) };
}

export interface Step {
  task: NodeTask;
  workload: WritableWorkload;
  /** The cloud has these nodes now. */
  present: WorkerNode[];
  now: Date;
}

/** A step returns what it changed. A failure stops the task, which winds down as if someone had stopped it. */
export type Progress = Partial<
  Pick<NodeTask, "nodes" | "size" | "upgrade" | "state" | "cloudTaskId" | "problem" | "failure">
> & {
  over?: boolean;
};

/** Tells whether the cloud still works on the task's last call, has been told to stop, or gave up. */
export async function askCloud({
  task,
  workload,
}: Step): Promise<{ running?: boolean; stopped?: boolean; failure?: Problem }> {
  const id = task.cloudTaskId;
  if (!id) return {};
  const { state, message = "" } = await supported(workload.controls.task)(id);
  return state === "failed"
    ? { failure: { code: "cloudTaskFailed", params: { id, message } } }
    : { running: state === "running", stopped: state === "stopped" };
}

/** A call leads its nodes to this state. Any other kind of call removes them. */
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
  // E-HPC starts fewer nodes than were ordered when stock is short.
  if (task.size && nodes.length < task.size)
    return { nodes, failure: { code: "fewerNodes", params: { count: nodes.length, wanted: task.size } } };
  return { nodes, over: true };
}

export function toStage(nodes: TaskNode[], stage: TaskNode["stage"]): TaskNode[] {
  return nodes.map(({ id, name, extra, controllers }) => ({
    id,
    name,
    stage,
    extra,
    controllers: stage === "done" ? undefined : controllers,
  }));
}
