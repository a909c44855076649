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

    failNextApply(next) {
      failure = next;
    },

    /** Keeps applies at work, until the returned function is called. */
    holdApplies() {
      let release;
      applying = new Promise((resolve) => (release = resolve));
      return release;
    },

    async run({ stack, goal, binding }) {
      const present = stacks.get(stack) ?? [];
      const wanted =
        goal.kind === "destroy"
          ? present.filter(({ type }) => goal.keepTypes.includes(type))
          : goal.program.resources.map((resource) => ({ ...resource, id: `${stack}-${resource.name}` }));
      if (!binding) {
        const plan = { steps: stepsOf(present, wanted), unrecorded: [] };
        return { outcome: "succeeded", planned: { plan, binding: { stateDigest: "" } } };
      }
      await applying;
      if (failure) {
        const result = { outcome: "failed", failure };
        failure = undefined;
        return result;
      }
      stacks.set(stack, wanted);
      const resources = wanted.map((resource) => pick(resource, ["name", "type", "id"]));
      return { outcome: "succeeded", stack: { resources, outputs: {} } };
    },
  };
}
