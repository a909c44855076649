import { loadBlueprint } from "@/lib/blueprints/registry";
import type { Context } from "@/lib/identity/core/context";
import type { Db } from "@/lib/platform/db/connection";
import { invalid } from "@/lib/platform/errors";
import { isError } from "@/lib/platform/issues";
import type { JsonObject } from "@/lib/platform/json";
import { mergeOrRefuse } from "@/lib/spec/merge";
import { restoreSecrets } from "@/lib/spec/secrets";
import { appliedRevisions, revisionOf, secretsOf, specWithSecrets, withOrigin } from "../store/revisions";
import type { Deployment, Revision } from "../tables";

/** Gives the applied revision that an edit starts from: this one, or the one it followed if it was never applied. */
export async function knownTo(
  db: Db,
  deployment: Deployment,
  { number, follows }: Revision,
): Promise<number> {
  if (number === deployment.appliedRevision) return number;
  return (await appliedRevisions(db, deployment)).includes(number) ? number : (follows ?? number);
}

/** Restores an edit's secrets, and merges in what others have applied since it began. */
export async function rebased(
  { db, vault }: Context,
  deployment: Deployment,
  request: { spec: JsonObject; basedOn?: number; replaces?: number },
): Promise<{ spec: JsonObject; base: Revision }> {
  const { id, blueprintId, appliedRevision } = deployment;
  const blueprint = await loadBlueprint(blueprintId);
  const base = await revisionOf(db, id, request.basedOn ?? appliedRevision);
  const spec = withOrigin(restoreSecrets(blueprint.fields, request.spec, secretsOf(vault, base)), deployment);
  const known = request.replaces ?? (await knownTo(db, deployment, base));
  if (!appliedRevision || known === appliedRevision) return { spec, base };

  const [old, applied] = [await revisionOf(db, id, known), await revisionOf(db, id, appliedRevision)];
  const { values, issues } = blueprint.read(spec, old.spec);
  if (issues.some(isError)) throw invalid(issues.filter(isError));
  const whole = (revision: Revision): JsonObject =>
    blueprint.read(specWithSecrets(vault, blueprint, revision), revision.spec).values;
  return { spec: mergeOrRefuse(blueprint.fields, whole(old), values, whole(applied)), base: applied };
}
