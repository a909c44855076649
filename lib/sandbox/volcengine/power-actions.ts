import { type Action, type Params, required } from "../action";
import { machinesOf, runningIn } from "../fleet/machines";
import type { Machine } from "../machine";
import { notFound, refuseIf } from "../refusal";
import { INSTANCE_TYPES } from "./market";

export function stoppedModeOf({ stopped, pauses }: Machine): string {
  if (!stopped) return "NotApplicable";
  return pauses?.some(({ until }) => !until) ? "StopCharging" : "KeepCharging";
}

/** `accept` checks the call and returns its work, which the cloud does after it has answered. */
function onInstance(
  stopped: boolean,
  accept: (machine: Machine, now: number, params: Params) => () => void,
): Action {
  return (params, place) => {
    const machine =
      runningIn(place).find(({ id }) => id === required(params, "InstanceId")) ??
      notFound("InvalidInstance.NotFound", "instance");
    refuseIf(
      Boolean(machine.stopped) !== stopped,
      "InvalidInstanceStatus",
      "The instance's status does not allow this.",
    );
    place.tenant.startTask(accept(machine, +place.tenant.now, params));
    machinesOf(place.tenant);
    return {};
  };
}

export const POWER_ACTIONS: Record<string, Action> = {
  StopInstance: onInstance(false, (machine, from, { StoppedMode }) => {
    const free = StoppedMode === "StopCharging";
    refuseIf(
      free && machine.billing === "subscription",
      "InvalidStoppedMode",
      "A subscription is always charged.",
    );
    // Only some types can stop their charges. Here, those with a GPU cannot.
    const hasGpu = INSTANCE_TYPES.some(({ id, gpu }) => id === machine.type.id && gpu > 0);
    refuseIf(free && hasGpu, "InvalidStoppedMode", "This type does not support StopCharging.");
    return () => {
      machine.stopped = true;
      if (free) machine.pauses = [...(machine.pauses ?? []), { from }];
    };
  }),
  StartInstance: onInstance(true, (machine, now) => () => {
    machine.stopped = false;
    for (const pause of machine.pauses ?? []) pause.until ??= now;
  }),
  RebootInstance: onInstance(false, () => () => {}),
};
