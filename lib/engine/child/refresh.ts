import { difference, isEqual } from "es-toolkit";
import { nameOf } from "../internals/names";
import { withCloudValues, withoutResources } from "../internals/records";
import { openScratchStack, readState } from "../internals/stacks";
import type { State } from "../internals/state";
import type { StateResource } from "../internals/state-format";
import { holdsSecret, isAlike } from "../internals/values";
import type { Program } from "../program";
import type { Drifted, EngineTask, PropertyChange } from "../types";
import type { Observer } from "./observer";
import { planSteps } from "./plan";
import { preview } from "./preview";

/**
 * These patterns are other ways in which a provider says that a resource is gone. They are kept by type because a read
 * also asks for neighbours, and an instance is not gone when its volume is.
 */
const GONE: Record<string, RegExp> = {
  "volcengine:ebs/volumeAttach:VolumeAttach": /does not associate instance/,
  "volcengine:eip/associate:Associate":
    /InvalidEip\.NotFound|not associate|instance id not exist|eip address attributes \S+ not exist/,
  "volcengine:vpc/securityGroupRule:SecurityGroupRule": /InvalidSecurityGroup\.NotFound/,
};

/** Tells whether a failed read means that the resource is gone. A replacement shares its URN, so the id must be named too. */
function saysGone({ urn, id }: Pick<StateResource, "urn" | "id">, error: string): boolean {
  const ownWords = GONE[nameOf(urn).type]?.test(error) ?? false;
  return error.includes(`${id} not exist`) || (ownWords && error.includes(`"${id}"`));
}

/** Reads `only` or all resources from the cloud again, and leaves out those that are gone. */
export async function readCloud(
  task: EngineTask,
  state: State,
  observer: Observer,
  only?: StateResource[],
): Promise<StateResource[]> {
  const scratch = await openScratchStack(task, state.with(state.resources));
  const target = only?.map(({ urn }) => urn);
  try {
    await scratch.refresh({ ...observer.options({ quiet: true }), target, showSecrets: false });
    return (await readState(scratch)).resources;
  } catch (error) {
    // Some providers fail to read what is gone, where others drop it.
    const gone = state.resources.filter((one) => observer.dismiss(one.urn, (text) => saysGone(one, text)));
    if (gone.length === 0) throw error;
    const rest = withoutResources(state, gone);
    const unread = only && difference(only, gone);
    return unread?.length === 0 ? rest.resources : readCloud(task, rest, observer, unread);
  }
}

/** Gives the state as the cloud has it now, apart from what autoscalers own. The stack is not touched. */
export async function refreshed(task: EngineTask, state: State, observer: Observer): Promise<State> {
  if (state.summary.resources.length === 0) return state;
  const resources = await readCloud(task, state, observer);
  const before = ({ urn, id }: StateResource): StateResource | undefined =>
    state.resources.find((one) => one.urn === urn && one.id === id);
  return state.with(
    resources.map((resource) => withCloudValues(resource, before(resource), task.cloudOwned ?? [])),
    state.pending,
  );
}

/** Finds what would have to change for the cloud to match the program again. */
export async function findDrift(
  task: EngineTask,
  state: State,
  program: Program,
  observer: Observer,
): Promise<Drifted[]> {
  const actual = await refreshed(task, state, observer);
  const scratch = await openScratchStack(task, actual);
  const wanted = { program, cloudOwned: task.cloudOwned, quiet: true };
  const { steps } = await preview(scratch, actual, wanted, observer);
  const isKnown = ({ after }: PropertyChange): boolean => !isEqual(after, { hidden: "unknown" });
  return (
    planSteps(steps, [])
      // A resource that only refers to a missing one has not drifted itself.
      .map(({ name, type, action, changes }) => ({
        name,
        type,
        missing: action === "create",
        changes: action === "create" ? [] : changes.filter(isKnown),
        properties: actual.propertiesOf(name),
      }))
      .filter(({ missing, changes }) => missing || changes.length > 0)
  );
}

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
