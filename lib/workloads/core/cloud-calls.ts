import type { ClusterUser, JobRequest, PowerAction, WorkerNode } from "@/lib/clouds/controls";
import type { Problem } from "@/lib/platform/errors";

/** A call is one change to a cloud, stored as data for the worker. */
export type CloudCall =
  | { kind: "submitJob"; job: Omit<JobRequest, "script" | "password">; costCentreId?: string }
  | { kind: "cancelJob"; number: string }
  | { kind: "cancelWaitingJobs"; numbers: string[] }
  | { kind: "addUser"; user: ClusterUser; memberId?: string }
  | { kind: "removeUser"; name: string }
  | { kind: "addNodes"; queue: string; count: number }
  | { kind: "removeNode"; nodeId: string }
  | { kind: "cordon"; name: string; cordoned: boolean }
  | { kind: "roll"; batchPercent: number; graceSeconds: number; nodeIds: string[] }
  | { kind: "stopRoll"; rollId: string }
  | { kind: "detach"; nodeId: string; terminate: boolean }
  | { kind: "power"; node: WorkerNode; action: PowerAction; keepCharging: boolean }
  | { kind: "revokeKubeconfigs"; clusterId: string };

/** These parts of a call are stored encrypted, and only until a worker takes it. */
export interface CallSecrets {
  script?: string;
  password?: string;
}

export interface CallResult {
  /** The call submitted or cancelled the jobs with these numbers. */
  numbers?: string[];
  /** A task follows these ids to the outcome. */
  cloudTaskId?: string;
  nodeIds?: string[];
}

/** The call may have been made, and the cloud has said nothing that could be passed on. */
export const ANSWER_LOST: Problem = { code: "outcomeUnknown", params: { code: "Lost", message: "" } };
