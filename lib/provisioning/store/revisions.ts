import { and, desc, eq, max, sql } from "drizzle-orm";
import { compact, isEqual, omit, uniq } from "es-toolkit";
import { map } from "es-toolkit/compat";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import { loadBlueprint, migrated } from "@/lib/blueprints/registry";
import { audit } from "@/lib/identity/audit/audit";
import type { Context } from "@/lib/identity/core/context";
import type { Db } from "@/lib/platform/db/connection";
import { found } from "@/lib/platform/errors";
import type { JsonObject } from "@/lib/platform/json";
import type { Vault } from "@/lib/platform/vault";
import { diffSpecs } from "@/lib/spec/diff";
import { restoreSecrets, type Secrets, splitSecrets } from "@/lib/spec/secrets";
import { type Deployment, deployments, type Revision, revisions, runs } from "../tables";

/** Without a number, it gives the newest revision. The caller has checked that the deployment is the team's. */
export async function revisionOf(db: Db, deploymentId: string, number?: number | null): Promise<Revision> {
  const [row] = await db
    .select({ revision: revisions, blueprintId: deployments.blueprintId })
    .from(revisions)
    .innerJoin(deployments, eq(deployments.id, revisions.deploymentId))
    .where(and(eq(revisions.deploymentId, deploymentId), number ? eq(revisions.number, number) : undefined))
    .orderBy(desc(revisions.number))
    .limit(1);
  const { blueprintId, revision } = found(row);
  return migrated(await loadBlueprint(blueprintId), revision);
}

/** Gives the spec of the machines that run now, if any do. */
export async function runningSpec(db: Db, { id, liveRevision }: Deployment): Promise<JsonObject | undefined> {
  return liveRevision ? (await revisionOf(db, id, liveRevision)).spec : undefined;
}

/** The `imported` flag comes from the deployment, because a sender must not be able to set it. */
export function withOrigin(spec: JsonObject, deployment: Deployment | undefined): JsonObject {
  return deployment?.imported ? { ...spec, imported: true } : omit(spec, ["imported"]);
}

export function secretsOwner(revisionId: string): string {
  return `revision:${revisionId}`;
}

export function secretsOf(vault: Vault, revision: Revision): Secrets {
  return JSON.parse(vault.open(revision.sealedSecrets, secretsOwner(revision.id)));
}

/** Returns the number of the revision that holds these values: that of `base` if nothing changed. */
export async function saveRevision(
  { db, actor, vault }: Context,
  deploymentId: string,
  blueprint: Blueprint,
  values: JsonObject,
  base: Revision | undefined,
): Promise<number> {
  const { spec, secrets } = splitSecrets(blueprint.fields, values);
  if (base && isEqual(base.spec, spec) && isEqual(secretsOf(vault, base), secrets)) return base.number;

  const id = crypto.randomUUID();
  const [last] = await db
    .select({ number: max(revisions.number) })
    .from(revisions)
    .where(eq(revisions.deploymentId, deploymentId));
  const number = (last?.number ?? 0) + 1;
  await db.insert(revisions).values({
    id,
    teamId: actor.teamId,
    deploymentId,
    createdBy: actor.userId,
    number,
    follows: sql`(select applied_revision from deployments where id = ${deploymentId})`,
    specVersion: blueprint.specVersion,
    spec,
    sealedSecrets: vault.seal(JSON.stringify(secrets), secretsOwner(id)),
  });
  await audit(db, actor, "revision.create", deploymentId, {
    number,
    changes: diffSpecs(base?.spec ?? {}, spec),
  });
  return number;
}

export function specWithSecrets(vault: Vault, { fields }: Blueprint, revision: Revision): JsonObject {
  return restoreSecrets(fields, revision.spec, secretsOf(vault, revision));
}

/** Lists the numbers of the revisions that have been in effect, whole or in part. */
export async function appliedRevisions(db: Db, { id, appliedRevision }: Deployment): Promise<number[]> {
  const rows = await db
    .select({ number: revisions.follows })
    .from(revisions)
    .where(eq(revisions.deploymentId, id))
    .union(
      db
        .select({ number: runs.revision })
        .from(runs)
        .where(and(eq(runs.deploymentId, id), eq(runs.status, "succeeded"))),
    );
  return uniq(compact([appliedRevision, ...map(rows, "number")]));
}
