import type { Stack, StepEventMetadata } from "@pulumi/pulumi/automation/index.js";
import { get } from "es-toolkit/compat";
import { rootOf } from "@/lib/platform/issues";
import { isCloudResource } from "../internals/names";
import { asDeclared } from "../internals/records";
import { PLAN_FILE, writeState } from "../internals/stacks";
import type { State } from "../internals/state";
import { holdsSecret, isAlike } from "../internals/values";
import type { Program } from "../program";
import { inlineProgram } from "./inline-program";
import type { Observer } from "./observer";
import { differencesOf } from "./plan";

interface Preview {
  program: Program;
  cloudOwned?: string[];
  /** These URNs are replaced whatever their inputs are. */
  replace?: string[];
  quiet?: boolean;
}

/**
 * Lists the inputs that differ only because the provider read back another value than was declared, such as the cloud's
 * default. Nobody asked to change those, least of all by a replacement.
 */
function misread(step: StepEventMetadata, cloudOwned: string[]): string[] {
  if (!step.old || !step.new || !isCloudResource(step.urn)) return [];
  const { inputs: declared, outputs: read } = step.old;
  const wanted = step.new.inputs;
  const { differing, causes } = differencesOf(step);
  const leftOver = cloudOwned.filter(
    (path) =>
      path !== rootOf(path) && differing.includes(rootOf(path)) && get(read, path) && !get(wanted, path),
  );
  const whole = differing.filter((name) =>
    // Events hide a secret, so only the provider can compare it with the one that was declared.
    holdsSecret(declared[name])
      ? cloudOwned.includes(name)
      : !isAlike(read[name], declared[name]) &&
        (cloudOwned.includes(name) || (causes.includes(name) && isAlike(wanted[name], declared[name]))),
  );
  // The provider sees no change when an input that it reads as empty is taken away.
  const removed = cloudOwned.filter((name) => declared[name] && !read[name] && !wanted[name]);
  return [...whole, ...leftOver, ...removed];
}

/** Leaves the plan in its file. Returns its steps, and the state that they start from. */
export async function preview(
  stack: Stack,
  state: State,
  { program, cloudOwned = [], replace, quiet }: Preview,
  observer: Observer,
): Promise<{ steps: StepEventMetadata[]; startState: State }> {
  const run = (): Promise<StepEventMetadata[]> =>
    observer.stepsOf(
      (options) => stack.preview({ ...options, program: inlineProgram(program), plan: PLAN_FILE, replace }),
      { quiet },
    );
  const steps = await run();
  const names = new Map(
    steps.map((step) => [step.urn, misread(step, cloudOwned)] as const).filter(([, some]) => some.length > 0),
  );
  if (names.size === 0) return { steps, startState: state };

  const corrected = asDeclared(state, names);
  await writeState(stack, corrected);
  if (!quiet)
    observer.log(
      `The cloud reports its own value for ${[...names.values()].flat().join(", ")}. Planning again without it.`,
    );
  return { steps: await run(), startState: corrected };
}
