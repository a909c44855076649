import type { Blueprint } from "@/lib/blueprints/blueprint";
import { KEEPABLE_TYPES } from "@/lib/blueprints/resources/types";
import { CLOUD_PROFILES } from "@/lib/clouds/credentials";
import type { Account, Deployment, Revision, Run } from "@/lib/db/schema";
import { secretsOf } from "@/lib/deployments/revisions";
import { passphraseOwner } from "@/lib/deployments/store";
import type { Program } from "@/lib/engine/program";
import type { EngineTask, Failure, Plan } from "@/lib/engine/types";
import { leaves } from "@/lib/json";
import { restoreSecrets } from "@/lib/spec/secrets";
import type { Vault } from "@/lib/vault";
import { bindingOwner } from "./store";

/** A run with all that it is about. */
export interface Work {
  run: Run;
  deployment: Deployment;
  revision: Revision;
  account: Account;
  blueprint: Blueprint;
}

export function programOf(
  vault: Vault,
  { deployment, revision, account, blueprint }: Omit<Work, "run">,
): Program {
  const spec = restoreSecrets(blueprint.fields, revision.spec, secretsOf(vault, revision));
  return {
    provider: CLOUD_PROFILES[account.cloud].provider(account.details, deployment.region),
    ...blueprint.program(spec, deployment),
  };
}

export function engineTask(vault: Vault, work: Work, cloudSecrets: string[], breakLock: boolean): EngineTask {
  const { run, deployment, revision } = work;
  return {
    stack: deployment.id,
    passphrase: vault.open(deployment.sealedPassphrase, passphraseOwner(deployment.id)),
    encryptionSalt: deployment.encryptionSalt ?? undefined,
    goal:
      run.kind === "deploy"
        ? { kind: "deploy", program: programOf(vault, work) }
        : { kind: "destroy", keepTypes: run.keepStorage ? KEEPABLE_TYPES : [] },
    binding:
      run.status === "applying"
        ? JSON.parse(vault.open(run.sealedBinding ?? "", bindingOwner(run.id)))
        : undefined,
    breakLock,
    secrets: [...cloudSecrets, ...Object.values(secretsOf(vault, revision))],
  };
}

/**
 * Picking one of the deployment's own resources as an "existing" one takes it out of the program,
 * so the engine would delete the very thing that the spec now names.
 */
export function deletesWhatItUses(plan: Plan, { goal }: EngineTask): Failure | undefined {
  if (goal.kind !== "deploy") return undefined;
  const named = new Set(
    goal.program.resources.flatMap(({ inputs }) => leaves(inputs).map(([, value]) => value)),
  );
  const step = plan.steps.find(({ action, id }) => action === "delete" && id && named.has(id));
  return (
    step && {
      reason: "deletesWhatItUses",
      message: step.id ?? "",
      resource: { name: step.name, type: step.type },
    }
  );
}
