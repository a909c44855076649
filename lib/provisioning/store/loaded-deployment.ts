import type { Blueprint } from "@/lib/blueprints/blueprint";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { providerOf } from "@/lib/clouds/registry";
import type { Program } from "@/lib/engine/program";
import type { EngineTask } from "@/lib/engine/types";
import { teamAccount } from "@/lib/identity/accounts/access";
import type { Account } from "@/lib/identity/tables";
import type { Db } from "@/lib/platform/db/connection";
import type { JsonObject } from "@/lib/platform/json";
import type { Vault } from "@/lib/platform/vault";
import type { Deployment, Revision, Run } from "../tables";
import { passphraseOwner } from "./deployments";
import { revisionOf, specWithSecrets } from "./revisions";

export interface LoadedDeployment {
  deployment: Deployment;
  revision: Revision;
  account: Account;
  blueprint: Blueprint;
}

export interface LoadedRun extends LoadedDeployment {
  run: Run;
}

export async function loadDeployment(
  db: Db,
  deployment: Deployment,
  revision: number | null,
): Promise<LoadedDeployment> {
  return {
    deployment,
    revision: await revisionOf(db, deployment.id, revision),
    account: await teamAccount(db, deployment.teamId, deployment.accountId),
    blueprint: await loadBlueprint(deployment.blueprintId),
  };
}

export function programOf(loaded: Omit<LoadedDeployment, "revision">, spec: JsonObject): Program {
  const { id, name, region } = loaded.deployment;
  return {
    provider: providerOf(loaded.account.cloud, loaded.account.details, region),
    ...loaded.blueprint.program(spec, { id, name, region }),
  };
}

export function stackOf(
  vault: Vault,
  { id, sealedPassphrase, encryptionSalt }: Deployment,
): Pick<EngineTask, "stack" | "passphrase" | "encryptionSalt"> {
  return {
    stack: id,
    passphrase: vault.open(sealedPassphrase, passphraseOwner(id)),
    encryptionSalt: encryptionSalt ?? undefined,
  };
}

/** The program includes the revision's secrets. */
export function fullProgramOf(vault: Vault, loaded: LoadedDeployment): Program {
  return programOf(loaded, specWithSecrets(vault, loaded.blueprint, loaded.revision));
}
