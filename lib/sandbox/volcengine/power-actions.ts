import { machinesOf, runningIn } from "../fleet/machines";
import type { Machine } from "../machine";
import { type Action, type Params, required } from "../paging";
import { Refusal, refuseIf } from "../refusal";

function onInstance(
  stopped: boolean,
  change: (machine: Machine, now: number, params: Params) => void,
): Action {
  return (params, place) => {
    const machine = runningIn(place).find(({ id }) => id === required(params, "InstanceId"));
    if (!machine) throw new Refusal("InvalidInstance.NotFound", "The instance does not exist.", 404);
    refuseIf(
      Boolean(machine.stopped) !== stopped,
      "InvalidInstanceStatus",
      "The instance's status does not allow this.",
    );
    change(machine, +place.tenant.now, params);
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
    machine.stopped = true;
    if (free) machine.pauses = [...(machine.pauses ?? []), { from }];
  }),
  StartInstance: onInstance(true, (machine, now) => {
    machine.stopped = false;
    for (const pause of machine.pauses ?? []) pause.until ??= now;
  }),
  RebootInstance: onInstance(false, () => {}),
};
