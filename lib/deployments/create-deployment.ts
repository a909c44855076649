import { audit } from "@/lib/audit/audit";
import type { Context } from "@/lib/context";
import type { Db } from "@/lib/db/connection";
import { deployments } from "@/lib/db/schema";
import { passphraseOwner } from "./store";

export const PLACEMENT = ["name", "accountId", "region"] as const;
export type Placement = Record<(typeof PLACEMENT)[number], string>;

export async function createDeployment(
  { actor, vault, engine }: Context,
  tx: Db,
  blueprintId: string,
  placement: Placement,
): Promise<string> {
  const id = crypto.randomUUID();
  const { passphrase, encryptionSalt } = await engine.newStackKey();
  const sealedPassphrase = vault.seal(passphrase, passphraseOwner(id));
  await tx.insert(deployments).values({
    id,
    teamId: actor.teamId,
    createdBy: actor.userId,
    blueprintId,
    sealedPassphrase,
    encryptionSalt,
    ...placement,
  });
  await audit(tx, actor, "deployment.create", id, { blueprintId, ...placement });
  return id;
}
