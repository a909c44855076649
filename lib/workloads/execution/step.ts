import type { WorkerNode } from "@/lib/clouds/controls";
import type { Problem } from "@/lib/platform/errors";
import { supported } from "../store/open-workload";
import type { NodeTask } from "../tables";
import type { WritableWorkload } from "./writable-workload";

/** What a step has to go on. */
export interface Step {
  task: NodeTask;
  workload: WritableWorkload;
  /** The nodes that the cloud has now. */
  present: WorkerNode[];
  now: Date;
}

/** What a step has changed. A failure stops the task, which then winds down as if someone had stopped it. */
export type Progress = Partial<Pick<NodeTask, "nodes" | "state" | "cloudTaskId" | "problem" | "failure">> & {
  over?: boolean;
};

/** Whether the cloud still works on the task's last call, has been told to stop, or gave up. */
export async function askCloud({
  task: { cloudTaskId: id },
  workload,
}: Step): Promise<{ running?: boolean; stopped?: boolean; failure?: Problem }> {
  if (!id) return {};
  const { state, message = "" } = await supported(workload.controls.task)(id);
  return state === "failed"
    ? { failure: { code: "cloudTaskFailed", params: { id, message } } }
    : { running: state === "running", stopped: state === "stopped" };
}
