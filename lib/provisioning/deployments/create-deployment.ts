import { audit } from "@/lib/identity/audit/audit";
import type { Context } from "@/lib/identity/core/context";
import { passphraseOwner } from "../store/deployments";
import { deployments } from "../tables";

export const PLACEMENT = ["name", "accountId", "region"] as const;
export type Placement = Record<(typeof PLACEMENT)[number], string>;

export async function createDeployment(
  { db, actor, vault, newStackKey }: Context,
  blueprintId: string,
  placement: Placement,
): Promise<string> {
  const id = crypto.randomUUID();
  const { passphrase, encryptionSalt } = await newStackKey();
  const sealedPassphrase = vault.seal(passphrase, passphraseOwner(id));
  await db.insert(deployments).values({
    id,
    teamId: actor.teamId,
    createdBy: actor.userId,
    blueprintId,
    sealedPassphrase,
    encryptionSalt,
    ...placement,
  });
  await audit(db, actor, "deployment.create", id, { blueprintId, ...placement });
  return id;
}
