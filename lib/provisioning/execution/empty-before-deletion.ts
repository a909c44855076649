import { WRITER } from "@/lib/clouds/writer";
import { nameOf } from "@/lib/engine/internals/names";
import type { State } from "@/lib/engine/internals/state";
import { accessTo } from "@/lib/identity/accounts/access";
import type { Services } from "@/lib/identity/core/context";
import { isAppError } from "@/lib/platform/errors";
import { isDestructive } from "../core/plan";
import type { LoadedRun } from "../store/loaded-deployment";
import { RunRefused } from "./open-stack";

/** The provider neither empties a queue nor uninstalls an addon that it is to delete. Returns whether any resource needed such help. */
export async function emptyBeforeDeletion(
  { clouds, vault }: Services,
  { run, account, deployment }: LoadedRun,
  state: State,
  hooks: { signal: AbortSignal; log(text: string): void },
): Promise<boolean> {
  let emptied = false;
  const steps = run.plan?.steps.filter(isDestructive) ?? [];
  for (const { type, id } of steps) {
    const { inputs = {}, deletedWith: parent } = state.resources.find((resource) => resource.id === id) ?? {};
    const goesWithParent = steps.some(
      ({ name, action }) => action === "delete" && parent && name === nameOf(parent).name,
    );
    if (!id || goesWithParent) continue;
    const withParent = steps.some((step) => id.startsWith(`${step.id}:`));
    const held = await clouds[WRITER](accessTo(vault, account), deployment.region)
      .empty({ type, id, inputs, withParent }, hooks)
      .catch((error) => {
        if (hooks.signal.aborted) throw new RunRefused("notEmptied");
        if (!isAppError(error)) throw error;
        throw new RunRefused("notEmptied", `${error.problem.params?.code}: ${error.problem.params?.message}`);
      });
    emptied ||= held;
  }
  return emptied;
}
