import { teamAccount } from "@/lib/accounts/access";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { KEEPABLE_TYPES } from "@/lib/blueprints/resources/types";
import { CLOUD_PROFILES } from "@/lib/clouds/credentials";
import type { Db } from "@/lib/db/connection";
import type { Account, Deployment, Revision, Run } from "@/lib/db/schema";
import { revisionOf, secretsOf } from "@/lib/deployments/revisions";
import { passphraseOwner } from "@/lib/deployments/store";
import type { Program } from "@/lib/engine/program";
import type { EngineTask, Goal } from "@/lib/engine/types";
import type { JsonObject } from "@/lib/json";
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

export async function loadWork(
  db: Db,
  deployment: Deployment,
  revision: number | null,
): Promise<Omit<Work, "run">> {
  return {
    deployment,
    revision: await revisionOf(db, deployment.id, revision),
    account: await teamAccount(db, deployment.teamId, deployment.accountId),
    blueprint: await loadBlueprint(deployment.blueprintId),
  };
}

export function providerOf({
  account,
  deployment,
}: Pick<Work, "account" | "deployment">): Program["provider"] {
  return CLOUD_PROFILES[account.cloud].provider(account.details, deployment.region);
}

export function programOf(work: Omit<Work, "run" | "revision">, spec: JsonObject): Program {
  const { id, name, region } = work.deployment;
  return { provider: providerOf(work), ...work.blueprint.program(spec, { id, name, region }) };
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

/** With the revision's secrets in it. */
export function fullProgramOf(vault: Vault, work: Omit<Work, "run">): Program {
  const { revision, blueprint } = work;
  return programOf(work, restoreSecrets(blueprint.fields, revision.spec, secretsOf(vault, revision)));
}

export function goalOf(vault: Vault, work: Work): Goal {
  const { run } = work;
  if (run.kind === "recover") return { kind: "recover" };
  if (run.kind === "destroy") return { kind: "destroy", keepTypes: run.keepStorage ? KEEPABLE_TYPES : [] };
  const program = fullProgramOf(vault, work);
  return run.kind === "import"
    ? { kind: "import", program, resources: run.imports }
    : { kind: "deploy", program };
}

export function bindingOf(vault: Vault, run: Run): EngineTask["binding"] {
  return run.status === "applying"
    ? JSON.parse(vault.open(run.sealedBinding ?? "", bindingOwner(run.id)))
    : undefined;
}
