import { and, eq, isNull, sql } from "drizzle-orm";
import type { StackKey } from "@/lib/engine/internals/stack-key";
import { audit } from "@/lib/identity/audit/audit";
import type { Context } from "@/lib/identity/core/context";
import { isAtLeast } from "@/lib/identity/core/roles";
import { passphraseOwner } from "../store/deployments";
import { deployments } from "../tables";

export const PLACEMENT = ["name", "accountId", "region"] as const;
export type Placement = Record<(typeof PLACEMENT)[number], string>;

/** An import that was given up holds only its name, so a new deployment may take that. */
export const isAbandonedImport = sql`(deployments.status = 'draft' and not exists (select from runs where deployment_id = deployments.id and (kind <> 'import' or finished_at is null)))`;

/** Making the key takes long, so the caller does that before its transaction begins. */
export async function createDeployment(
  { db, actor, vault }: Context,
  blueprintId: string,
  placement: Placement,
  { passphrase, encryptionSalt }: StackKey,
): Promise<string> {
  const id = crypto.randomUUID();

  const sealedPassphrase = vault.seal(passphrase, passphraseOwner(id));

  await db
    .update(deployments)
    .set({ removedAt: new Date() })
    .where(
      and(
        eq(deployments.teamId, actor.teamId),
        eq(deployments.name, placement.name),

        isAtLeast(actor.role, "operator") ? undefined : eq(deployments.ownerId, actor.userId),
        isNull(deployments.removedAt),
        isAbandonedImport,
      ),
    );
  await db.insert(deployments).values({
    id,
    teamId: actor.teamId,
    ownerId: actor.userId,
    blueprintId,
    sealedPassphrase,
    encryptionSalt,
    ...placement,
  });
  await audit(db, actor, "deployment.create", id, { blueprintId, ...placement });
  return id;
}
