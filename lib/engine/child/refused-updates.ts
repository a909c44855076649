import type { State } from "@/lib/engine/internals/state";
import { holdsSecret, isAlike } from "@/lib/engine/internals/values";
import type { EngineTask } from "@/lib/engine/types";
import type { Observer } from "./observer";
import { readCloud } from "./refresh";

/** A provider updates a resource in several calls, so only the cloud can say that a refused update changed nothing. */
export async function refusedWithoutEffect(
  task: EngineTask,
  before: State,
  observer: Observer,
): Promise<boolean> {
  const { failedInputs, stepDone } = observer;
  if (stepDone || failedInputs.size === 0 || !observer.failure(undefined).code) return false;
  const failed = before.resources.filter(({ urn }) => failedInputs.has(urn));
  const present = await readCloud(task, before, observer.silent(), failed).catch(() => []);
  return failed.every(({ urn, id, outputs: old }) => {
    const now = present.find((one) => one.urn === urn && one.id === id)?.outputs;
    // A secret is never read back, so its change would not show.
    return (
      now && failedInputs.get(urn)?.every((name) => !holdsSecret(old[name]) && isAlike(old[name], now[name]))
    );
  });
}
