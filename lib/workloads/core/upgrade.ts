import type { Rolling } from "./node-requests";

export type UpgradeStep = {
  state: "waiting" | "running" | "done";
  /** The step has started the cloud's check, the run, the roll or the cloud's task with this id. */
  startedId?: string;
} & (
  | { kind: "check" | "controlPlane" }
  | { kind: "roll"; name: string; deploymentId: string }
  | { kind: "inPlace"; name: string; poolId: string; deploymentId?: string }
);

/** An upgrade takes its steps one after the other. */
export interface Upgrade {
  version: string;
  /** The gate cleared the upgrade for this revision of the cluster. */
  revision: number;
  steps: UpgradeStep[];
  rolling: Rolling;
  /** The cluster's name was typed for these protected pools. */
  protectedIds: string[];
}
