import { minutesToSeconds } from "date-fns";
import { mapValues, uniq } from "es-toolkit";
import type { Json } from "@/lib/platform/json";
import { type Declaration, type Program, PROJECT, PROVIDER_NAME, resolveRefs } from "../program";
import type { Plan, PlanStep } from "../types";
import { nameOf } from "./names";
import type { State } from "./state";
import type { PendingOperation, StateResource } from "./state-format";
import { encryptedSecret } from "./values";

// When a provider dies during a creation, the engine takes that as a failure and drops its pending operation,
// although the cloud may have accepted the call. The plan and the program say what that operation was.

export function makesResource({ action }: PlanStep): boolean {
  return action === "create" || action === "replace";
}

function namesUsedBy(value: Json | undefined): string[] {
  const names: string[] = [];
  resolveRefs(value, (name) => names.push(name));
  return uniq(names);
}

/** Lists the planned creations that the engine could have begun, and of which the state shows no trace. */
export function unrecordedCreations(
  { steps }: Plan,
  program: Program,
  state: State,
  encrypt: (text: string) => string,
): PendingOperation[] {
  const recorded = (name: string): StateResource | undefined =>
    state.resources.find((one) => nameOf(one.urn).name === name && !one.pendingReplacement);
  const unmade = steps.filter(
    (step) => makesResource(step) && [undefined, step.id].includes(recorded(step.name)?.id),
  );
  const ready = (name: string): StateResource | undefined =>
    unmade.some((step) => step.name === name) ? undefined : recorded(name);
  const urnsUsedBy = (value: Json | undefined): string[] =>
    namesUsedBy(value).flatMap((name) => ready(name)?.urn ?? []);
  const { root } = state;
  const provider = recorded(PROVIDER_NAME);
  if (!root || !provider) return [];

  function couldHaveBegun({ name, inputs }: Declaration): boolean {
    const step = unmade.find((one) => one.name === name);
    return (
      step !== undefined &&
      !(step.deleteFirst && recorded(name)) &&
      !state.unrecorded.some((one) => one.name === name) &&
      namesUsedBy(inputs).every(ready)
    );
  }

  function inputsOf({ inputs, options: { secretInputs = [] } }: Declaration): StateResource["inputs"] {
    const resolved = resolveRefs(inputs, (name, property) =>
      property === "id" ? ready(name)?.id : ready(name)?.outputs[property],
    );
    // The round trip drops undefined members, as the engine does.
    const plain: StateResource["inputs"] = JSON.parse(JSON.stringify(resolved));
    return mapValues(plain, (value, input) =>
      secretInputs.includes(String(input)) ? encryptedSecret(value, encrypt) : value,
    );
  }

  return program.resources.filter(couldHaveBegun).map((declaration) => ({
    type: "creating",
    resource: {
      urn: [root.urn.split("::")[0], PROJECT, declaration.type, declaration.name].join("::"),
      type: declaration.type,
      custom: true,
      id: "",
      inputs: inputsOf(declaration),
      outputs: {},
      parent: root.urn,
      provider: `${provider.urn}::${provider.id}`,
      dependencies: urnsUsedBy(declaration.inputs),
      propertyDependencies: mapValues(declaration.inputs, urnsUsedBy),
      deletedWith: ready(declaration.options.deletedWith ?? "")?.urn,
      additionalSecretOutputs: declaration.options.secretInputs,
      customTimeouts: mapValues(declaration.options.customTimeouts ?? {}, (minutes) =>
        minutesToSeconds(parseFloat(minutes ?? "0")),
      ),
    },
  }));
}
