import * as z from "zod";
import { ONCE } from "../calls";
import type { WorkerNode } from "../controls";
import type { WritableControls } from "../writer";
import type { VolcengineApi } from "./api";
import { instancesOf, keepsCharging } from "./monitor";

const STATES: Record<string, WorkerNode["state"]> = {
  CREATING: "starting",
  STARTING: "starting",
  REBOOTING: "starting",
  RUNNING: "up",
  STOPPING: "stopping",
  STOPPED: "stopped",
};
const ACTIONS = { start: "StartInstance", stop: "StopInstance", reboot: "RebootInstance" };

export function instanceControls(api: VolcengineApi, ids: string[]): WritableControls {
  return {
    nodes: async () =>
      (await instancesOf(api, ids)).map((instance) => ({
        id: instance.InstanceId,
        name: instance.InstanceName,
        state: STATES[instance.Status] ?? "down",
        instanceType: instance.InstanceTypeId,
        startedAt: instance.CreatedAt.toISOString(),
        prepaid: instance.InstanceChargeType === "PrePaid",
        keepsCharging: keepsCharging(instance),
      })),
    async power({ id: InstanceId, prepaid }, action, keepCharging) {
      const mode = action === "stop" && {
        StoppedMode: prepaid || keepCharging ? "KeepCharging" : "StopCharging",
      };
      await api.call("ecs", ACTIONS[action], { InstanceId, ...mode }, z.unknown(), ONCE);
    },
  };
}
