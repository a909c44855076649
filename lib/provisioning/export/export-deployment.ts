import { mapValues, union } from "es-toolkit";
import { get } from "es-toolkit/compat";
import { strToU8, zipSync } from "fflate";
import { CLOUD_PROFILES } from "@/lib/clouds/registry";
import { nameOf } from "@/lib/engine/internals/names";
import { asDeclared } from "@/lib/engine/internals/records";
import { decrypterOf } from "@/lib/engine/internals/stack-key";
import { State } from "@/lib/engine/internals/state";
import type { Program } from "@/lib/engine/program";
import { accessTo } from "@/lib/identity/accounts/access";
import { audit } from "@/lib/identity/audit/audit";
import type { Context } from "@/lib/identity/core/context";
import { Id, operation } from "@/lib/identity/core/operation";
import { AppError } from "@/lib/platform/errors";
import { rootOf } from "@/lib/platform/issues";
import { toDeployment } from "../access/relations";
import { CONFIRMED } from "../core/run-states";
import { teamDeployment } from "../store/deployments";
import { loadDeployment, type LoadedDeployment, programOf, stackOf } from "../store/loaded-deployment";
import { secretsOf } from "../store/revisions";
import { summaryOf } from "../store/summaries";
import { projectFiles } from "./project";

/** The state and the applied revision agree only while the deployment is ready and no apply is under way. */
async function requireAtRest(ctx: Context, id: string): Promise<void> {
  const { status, openRun } = await summaryOf(ctx, id);
  if (status !== "ready" || (openRun && CONFIRMED.includes(openRun.status)))
    throw new AppError("notExportable");
}

/** Pulumi alone would plan to undo what the provider misreads or an autoscaler sets, some of it by a replacement. */
function ignoringCloudOwned(
  program: Program,
  { blueprint, revision }: LoadedDeployment,
  state: State,
): Program {
  const cloudOwned = blueprint.cloudOwned(revision.spec);
  const resources = program.resources.map((resource) => {
    const { name, type, inputs, options } = resource;
    if (blueprint.resourceTypes[type]?.category !== "compute") return resource;
    const recorded = state.propertiesOf(name);
    const owned = cloudOwned.filter((input) => inputs[input] ?? recorded[input]);
    return { ...resource, options: { ...options, ignoreChanges: union(options.ignoreChanges ?? [], owned) } };
  });
  return { ...program, resources };
}

/** Takes out of the state what the cloud owns inside a block and the spec leaves unset, as a plan would. */
function withoutLeftOvers(state: State, program: Program, { blueprint, revision }: LoadedDeployment): State {
  const nested = blueprint.cloudOwned(revision.spec).filter((path) => path !== rootOf(path));
  const paths = state.resources.map(({ urn }): [string, string[]] => {
    const declared = program.resources.find(({ name }) => name === nameOf(urn).name);
    return [urn, nested.filter((path) => declared && !get(declared.inputs, path))];
  });
  return asDeclared(state, new Map(paths));
}

/** Gives a zip, in base64, of a standalone Pulumi project with its state. */
export const exportDeployment = operation({
  route: "GET /deployments/{deploymentId}/export",
  summary: "Export a Pulumi project",
  permission: "deploy",
  relation: toDeployment("edit"),
  input: Id,
  async run(ctx, id): Promise<{ fileName: string; zip: string }> {
    const { db, actor, vault, clouds } = ctx;
    await requireAtRest(ctx, id);
    const deployment = await teamDeployment(ctx, id);
    const loaded = await loadDeployment(db, deployment, deployment.appliedRevision);
    const { account, revision } = loaded;
    const secrets = [
      ...clouds.secretsOf(accessTo(vault, account)),
      ...Object.values(secretsOf(vault, revision)),
    ];
    const stored = State.fromCheckpoint((await ctx.state.read(deployment.id)) ?? "");
    const { passphrase, encryptionSalt = stored.encryptionSalt ?? "" } = stackOf(vault, deployment);
    const program = ignoringCloudOwned(programOf(loaded, revision.spec), loaded, stored);
    // Nodes that were added or removed by hand are in the spec already. With the old count, an apply could replace them all.
    const sizeField = deployment.staleState && loaded.blueprint.sizeField(revision.spec);
    const sized = sizeField ? stored.withApplied(program, sizeField) : stored;
    const present = withoutLeftOvers(sized, program, loaded);
    const state = present.withoutSecrets(secrets, await decrypterOf({ passphrase, encryptionSalt }));
    await requireAtRest(ctx, id);

    const files = projectFiles({
      ...deployment,
      program,
      state,
      credentialAdvice: CLOUD_PROFILES[account.cloud].credentialAdvice(account.details),
    });
    await audit(db, actor, "deployment.export", deployment.id, { revision: revision.number });
    return {
      fileName: `${deployment.name}.zip`,
      zip: Buffer.from(zipSync({ [deployment.name]: mapValues(files, (text) => strToU8(text)) })).toString(
        "base64",
      ),
    };
  },
});
