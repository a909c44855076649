import { readFile, writeFile } from "node:fs/promises";
import type { Stack, StepEventMetadata } from "@pulumi/pulumi/automation/index.js";
import { nameOf } from "../internals/names";
import { PLAN_FILE, readState, writeState } from "../internals/stacks";
import type { State } from "../internals/state";
import type { Program } from "../program";
import type { EngineTask, Goal, Plan, PlanBinding, PlanStep, ResourceRecord } from "../types";
import { deletedIds, goneAmong, skipNeedlessDeletes } from "./deletions";
import { inlineProgram, type Pause } from "./inline-program";
import type { Observer } from "./observer";
import { planSteps } from "./plan";
import { preview } from "./preview";

// Left to itself, the engine would send a half-made resource an empty update and call it healthy.

/** Lists the state's resources, and marks those that were known to be broken or have failed since. */
export function withBroken(state: State, known: ResourceRecord[]): ResourceRecord[] {
  const ids = state.brokenIds(known);
  return state.summary.resources.map((record) =>
    ids.includes(record.id) ? { ...record, broken: true } : record,
  );
}

/** Makes the engine replace each broken resource. It is deleted first, so that two are never billed. */
export function replacingBroken(
  program: Program,
  state: State,
  known: ResourceRecord[],
): { program: Program; replace: string[] } {
  const ids = state.brokenIds(known);
  const deleted = state.resources.filter(({ id, urn, outputs, pendingReplacement }) => {
    const declared = program.resources.find(({ name }) => name === nameOf(urn).name);
    // The cloud deletes nothing that is protected, so a run that lifts the protection does only that.
    const unprotecting = outputs.deletionProtection && !declared?.inputs.deletionProtection;
    return ids.includes(id) && declared && !unprotecting && !pendingReplacement;
  });
  const resources = program.resources.map((resource) =>
    deleted.some(({ urn }) => nameOf(urn).name === resource.name)
      ? { ...resource, options: { ...resource.options, deleteBeforeReplace: true } }
      : resource,
  );
  return { program: { ...program, resources }, replace: deleted.map(({ urn }) => urn) };
}

type Change = Extract<Goal, { kind: "deploy" | "destroy" }>;

/** Asks the worker to prepare a resource for its deletion, and tells whether that worked. */
export type Prepare = (id: string) => Promise<boolean>;

interface Opened {
  task: EngineTask;
  stack: Stack;
  state: State;
  known: ResourceRecord[];
}

export async function plan(
  { task, stack, state, known }: Opened,
  goal: Change,
  observer: Observer,
): Promise<{ plan: Plan; binding: PlanBinding }> {
  const binding: PlanBinding = { stateDigest: state.digest };
  let engineSteps: StepEventMetadata[] = [];
  if (goal.kind === "deploy") {
    const wanted = { ...replacingBroken(goal.program, state, known), cloudOwned: task.cloudOwned };
    const { steps, startState } = await preview(stack, state, wanted, observer);
    engineSteps = steps;
    binding.stateDigest = startState.digest;
    binding.savedPlan = await readFile(PLAN_FILE, "utf8");
  } else if (state.hasMoreThan(goal.keepTypes)) {
    const target = state.allBut(goal.keepTypes);
    engineSteps = await observer.stepsOf((options) => stack.previewDestroy({ ...options, target }));
  }
  const deletes = deletedIds(engineSteps);
  const guarded = state.resources.filter(
    ({ id, outputs }) => deletes.includes(id) && outputs.deletionProtection,
  );
  const gone = await goneAmong(task, state, guarded, observer);
  const steps = planSteps(engineSteps, state.summary.resources).map((step) => ({
    ...step,
    ...(known.some(({ id, broken }) => broken && id === step.id) && { broken: true }),
    ...(gone.some(({ id }) => id === step.id) && { gone: true }),
  }));
  return { plan: { steps, unrecorded: state.unrecorded }, binding: { ...binding, deletes } };
}

/** A replaced resource is deleted when the program declares it, and a removed one when the program ends. */
function pausesOf({ prepared = [] }: EngineTask, prepare: Prepare): Pause[] {
  return prepared.map(({ id = "", name, action }) => ({
    before: action === "replace" ? name : undefined,
    async run() {
      if (!(await prepare(id))) throw new Error(`${name} is not ready to be deleted`);
    },
  }));
}

async function carryOut(
  { task, stack, state, known }: Opened,
  goal: Change,
  binding: PlanBinding,
  observer: Observer,
  prepare: Prepare,
): Promise<void> {
  // The confirmed plan named the pending operations. If they stayed in the state, every plan would report them.
  const settled = state.pending.length > 0 ? state.with(state.resources) : state;
  const start = await skipNeedlessDeletes(task, settled, binding.deletes ?? [], observer);
  if (start !== state) await writeState(stack, start);
  if (goal.kind === "deploy") {
    const { program, replace } = replacingBroken(goal.program, state, known);
    await writeFile(PLAN_FILE, binding.savedPlan ?? "");
    await stack.up({
      ...observer.options(),
      program: inlineProgram(program, pausesOf(task, prepare)),
      plan: PLAN_FILE,
      replace,
      showSecrets: false,
    });
  } else if (state.hasMoreThan(goal.keepTypes)) {
    await stack.destroy({ ...observer.options(), target: state.allBut(goal.keepTypes), showSecrets: false });
  }
}

/** Plans the rest of an apply that failed only at deletions which did happen, if only confirmed deletions are left. */
async function restOfPlan(
  opened: Opened,
  goal: Change,
  { deletes = [] }: PlanBinding,
  observer: Observer,
): Promise<PlanBinding | undefined> {
  const state = await readState(opened.stack);
  const { failedUrns } = observer;
  const failed = state.resources.filter(({ urn, id }) => failedUrns.includes(urn) && deletes.includes(id));
  if (failed.length === 0 || state.pending.length > 0) return undefined;
  const gone = await goneAmong(opened.task, state, failed, observer);
  if (!failedUrns.every((urn) => gone.some((one) => one.urn === urn))) return undefined;

  const rest = await plan({ ...opened, state }, goal, observer.silent());
  const isConfirmed = ({ action, id = "" }: PlanStep): boolean =>
    action === "same" || (action === "delete" && deletes.includes(id));
  return rest.plan.steps.every(isConfirmed) ? rest.binding : undefined;
}

/** A provider can fail in its wait for a deletion that the cloud has carried out. The run then goes on. */
export async function apply(
  opened: Opened,
  goal: Change,
  binding: PlanBinding,
  observer: Observer,
  prepare: Prepare,
): Promise<void> {
  try {
    await carryOut(opened, goal, binding, observer, prepare);
  } catch (error) {
    const rest = await restOfPlan(opened, goal, binding, observer).catch(() => undefined);
    if (!rest) throw error;
    observer.forgetErrors();
    observer.log("The cloud has deleted what the provider failed on, so the run goes on.");
    await apply({ ...opened, state: await readState(opened.stack) }, goal, rest, observer, prepare);
  }
}
