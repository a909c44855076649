import { randomBytes } from "node:crypto";
import { audit } from "@/lib/audit/audit";
import type { Context } from "@/lib/context";
import type { Db } from "@/lib/db/connection";
import { deployments } from "@/lib/db/schema";
import { passphraseOwner } from "./store";

export const PLACEMENT = ["name", "accountId", "region"] as const;
export type Placement = Record<(typeof PLACEMENT)[number], string>;

export async function createDeployment(
  { actor, vault }: Context,
  tx: Db,
  blueprintId: string,
  placement: Placement,
): Promise<string> {
  const id = crypto.randomUUID();
  const sealedPassphrase = vault.seal(randomBytes(32).toString("base64url"), passphraseOwner(id));
  await tx.insert(deployments).values({
    id,
    teamId: actor.teamId,
    createdBy: actor.userId,
    blueprintId,
    sealedPassphrase,
    ...placement,
  });
  await audit(tx, actor, "deployment.create", id, { blueprintId, ...placement });
  return id;
}
