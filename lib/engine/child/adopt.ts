import type { Stack, StepEventMetadata } from "@pulumi/pulumi/automation/index.js";
import { isNil, omitBy, pick } from "es-toolkit";
import { found } from "@/lib/platform/errors";
import { rootOf } from "@/lib/platform/issues";
import type { JsonObject } from "@/lib/platform/json";
import { nameOf } from "../internals/names";
import { asOwnedBy, withoutCertificates, withOutputs } from "../internals/records";
import { openScratchStack, PLAN_FILE, readOpenedState, readState, writeState } from "../internals/stacks";
import type { State } from "../internals/state";
import { holdsSecret } from "../internals/values";
import type { EngineTask, Goal, Plan, StackSummary } from "../types";
import { inlineProgram, readingProgram } from "./inline-program";
import type { Observer } from "./observer";
import { differencesOf, planSteps } from "./plan";

// The engine's own import option cannot adopt a resource with a required input that is never read back, and on
// newer CLIs it updates a resource that differs. So an import is rehearsed in a scratch stack, whose state is
// copied to the deployment only if the program changes nothing there.

type Reading = Extract<Goal, { kind: "inspect" | "import" }>;
type Import = Extract<Goal, { kind: "import" }>;

async function readIntoScratch(task: EngineTask, goal: Reading, observer: Observer): Promise<Stack> {
  const scratch = await openScratchStack(task);
  const provider = goal.kind === "import" ? goal.program.provider : goal.provider;
  // The command is quiet because its log would report creating the scratch stack, which is not in the cloud.
  await scratch.up({
    ...observer.options({ quiet: true }),
    program: readingProgram(provider, goal.resources),
    showSecrets: false,
  });
  return scratch;
}

/** Reads the properties of existing resources, as their provider reads them. */
export async function inspect(task: EngineTask, goal: Reading, observer: Observer): Promise<JsonObject[]> {
  const state = await readOpenedState(await readIntoScratch(task, goal, observer));
  return goal.resources.map(({ name }) => state.propertiesOf(name));
}

/**
 * Gives the inputs that differ only because the provider does not read them: its defaults for unset inputs, and those
 * that the blueprint knows it to misread. A resource that the provider had made would have them in its state.
 */
function unreadIn(
  step: StepEventMetadata,
  { program, hiddenDefaults }: Import,
  cloudOwned: string[],
): JsonObject {
  const { old, new: wanted } = step;
  if (!old || !wanted) return {};
  const declared = program.resources.find(({ name }) => name === nameOf(step.urn).name)?.inputs;
  const isUnread = (name: string): boolean =>
    cloudOwned.map(rootOf).includes(name) || (isNil(old.outputs[name]) && isNil(declared?.[name]));
  return omitBy(
    pick({ ...hiddenDefaults, ...wanted.inputs }, differencesOf(step).differing.filter(isUnread)),
    holdsSecret,
  );
}

export async function trialImport(
  task: EngineTask,
  goal: Import,
  observer: Observer,
): Promise<{ scratch: Stack; plan: Plan; matches: boolean }> {
  const scratch = await readIntoScratch(task, goal, observer);
  async function rehearse(state: State): Promise<StepEventMetadata[]> {
    await writeState(scratch, state);
    return observer.stepsOf((options) =>
      scratch.preview({ ...options, program: inlineProgram(goal.program), plan: PLAN_FILE }),
    );
  }

  const key = { passphrase: task.passphrase, encryptionSalt: found(task.encryptionSalt) };
  const owned = asOwnedBy(await withoutCertificates(await readState(scratch), key), goal.program);
  let engineSteps = await rehearse(owned);
  const unread = new Map(engineSteps.map((step) => [step.urn, unreadIn(step, goal, task.cloudOwned ?? [])]));
  if ([...unread.values()].some((values) => Object.keys(values).length > 0)) {
    observer.log("The provider does not read every setting back. Planning again with its defaults.");
    engineSteps = await rehearse(withOutputs(owned, unread));
  }
  const steps = planSteps(engineSteps, goal.resources);
  return {
    scratch,
    matches: steps.every(({ action }) => action === "same"),
    plan: {
      steps: steps.map((step) => (step.action === "same" ? { ...step, action: "import" } : step)),
      unrecorded: [],
    },
  };
}

/** The update is bound to the rehearsal's plan, so it can only write inputs and outputs to the state. */
export async function completeImport(
  scratch: Stack,
  stack: Stack,
  goal: Import,
  observer: Observer,
): Promise<StackSummary> {
  await scratch.up({
    ...observer.options(),
    program: inlineProgram(goal.program),
    plan: PLAN_FILE,
    showSecrets: false,
  });
  const state = await readState(scratch);
  await writeState(stack, state);
  for (const resource of goal.resources) observer.imported(resource);
  return state.summary;
}
