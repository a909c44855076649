import { cloneDeepWith, omitBy, pick, pickBy } from "es-toolkit";
import { expect } from "vitest";
import { nameOf } from "@/lib/engine/internals/names";
import { State } from "@/lib/engine/internals/state";
import { unrecordedCreations } from "@/lib/engine/internals/unrecorded-creations";
import { teamDeployment } from "@/lib/provisioning/store/deployments";
import { fullProgramOf, loadDeployment } from "@/lib/provisioning/store/loaded-deployment";

function comparable(resource) {
  return {
    ...pick(resource, ["urn", "type", "custom", "parent", "provider"]),
    customTimeouts: resource.customTimeouts ?? {},
    // The SDK encrypts an E-HPC cluster's addons of its own accord. Slipway puts no secret in them.
    // Spot's provider adds -1 for a number that is unset.
    inputs: cloneDeepWith(
      omitBy(
        resource.inputs,
        (value, name) => value === -1 || (name === "addons" && resource.type.endsWith(":ClusterV2")),
      ),
      (_value, key) => (key === "ciphertext" ? "" : undefined),
    ),
    dependencies: new Set(resource.dependencies),
    dependentInputs: new Set(
      Object.keys(pickBy(resource.propertyDependencies ?? {}, (urns) => urns?.length)),
    ),
  };
}

/** Takes each resource out of the state in turn, and holds what a recovery would presume against what the engine wrote. */
export async function expectRecordsCanBeRebuilt({ db, actor, vault, state: store }, deploymentId) {
  const deployment = await teamDeployment({ db, actor }, deploymentId);
  const program = fullProgramOf(vault, await loadDeployment(db, deployment, deployment.appliedRevision));
  const state = State.fromCheckpoint(await store.read(deploymentId));
  for (const { name, type } of program.resources) {
    const written = state.resources.find(({ urn }) => nameOf(urn).name === name);
    const rebuilt = unrecordedCreations(
      { steps: [{ name, type, action: "create" }] },
      program,
      state.with(state.resources.filter((resource) => resource !== written)),
      () => "",
    );
    expect(rebuilt.map(({ resource }) => comparable(resource))).toEqual([comparable(written)]);
  }
}
