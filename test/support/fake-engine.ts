import { isEqual, pick, unionBy } from "es-toolkit";
import { TESTED_CLI } from "@/lib/engine/internals/versions";

/**
 * An engine that only keeps a list, for tests of the domain's rules. It plans a creation, an update or a deletion for
 * each resource that is new, changed or gone, and never a replacement. It reaches no cloud and writes no state.
 */
export function fakeEngine() {
  const stacks = new Map();
  let failure;
  let applying = Promise.resolve();

  function stepsOf(present, wanted) {
    const actionOf = ({ name, inputs }) => {
      const old = present.find((one) => one.name === name);
      if (!old) return "create";
      if (!wanted.some((one) => one.name === name)) return "delete";
      return isEqual(old.inputs, inputs) ? "same" : "update";
    };
    return unionBy(wanted, present, ({ name }) => name).map((resource) => ({
      ...pick(resource, ["name", "type"]),
      id: present.find(({ name }) => name === resource.name)?.id,
      action: actionOf(resource),
      deleteFirst: false,
      changes: [],
    }));
  }

  return {
    cliVersion: TESTED_CLI.oldest,
    keepWarm() {},
    async close() {},
    async installPlugin() {},

    /** What the stacks hold, as a cloud would list it. */
    resources: () =>
      [...stacks.values()].flat().map(({ inputs, ...resource }) => ({ ...resource, properties: inputs })),
    /** The apply fails after this many steps. */
    failNextApply(next, steps = 0) {
      failure = { next, steps };
    },

    /** Keeps applies at work, until the returned function is called. */
    holdApplies() {
      let release;
      applying = new Promise((resolve) => (release = resolve));
      return release;
    },

    async run({ stack, goal, binding }, { signal, onEvent }) {
      const present = stacks.get(stack) ?? [];
      if (goal.kind === "recover" || goal.kind === "drift") return { outcome: "succeeded", drifted: [] };
      const wanted =
        goal.kind === "destroy"
          ? present.filter(({ type }) => goal.keepTypes.includes(type))
          : goal.program.resources.map((resource) => ({ ...resource, id: `${stack}-${resource.name}` }));
      if (!binding) {
        const plan = { steps: stepsOf(present, wanted), unrecorded: [] };
        return { outcome: "succeeded", planned: { plan, binding: { stateDigest: "" } } };
      }
      await applying;
      const steps = stepsOf(present, wanted).filter(({ action }) => action !== "same");
      const { next, steps: most = Infinity } = failure ?? {};
      failure = undefined;
      const done = [];
      while (done.length < Math.min(most, steps.length) && !signal?.aborted) {
        done.push(steps[done.length].name);
        await onEvent?.({
          type: "step",
          resource: pick(steps[done.length - 1], ["name", "type"]),
          operation: "update",
          state: "done",
          at: new Date().toISOString(),
        });
      }
      stacks.set(stack, [
        ...present.filter(({ name }) => !done.includes(name)),
        ...wanted.filter(({ name }) => done.includes(name)),
      ]);
      const left = steps.slice(done.length);
      // Like the CLI, it reports success when a cancel leaves only deletions undone.
      const outcome = next
        ? "failed"
        : left.some(({ action }) => action !== "delete")
          ? "cancelled"
          : "succeeded";
      const resources = stacks.get(stack).map((resource) => pick(resource, ["name", "type", "id"]));
      return { outcome, failure: next, untouched: done.length === 0, stack: { resources, outputs: {} } };
    },
  };
}
