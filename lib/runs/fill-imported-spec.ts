import { eq } from "drizzle-orm";
import { audit } from "@/lib/audit/audit";
import { catalogFor } from "@/lib/catalog/catalog";
import type { Services } from "@/lib/context";
import { revisions, type Revision } from "@/lib/db/schema";
import type { Failure } from "@/lib/engine/types";
import type { JsonObject } from "@/lib/json";
import { diffSpecs } from "@/lib/spec/diff";
import { isError } from "@/lib/spec/issues";
import { fromProvider } from "@/lib/spec/wire";
import type { Work } from "./engine-task";

/** An import's revision is empty until the worker has read the resources. This fills it, before anything is planned from it. */
export async function fillImportedSpec(
  services: Services,
  work: Work,
  [main = {}, ...others]: JsonObject[],
): Promise<{ revision?: Revision; failure?: Failure }> {
  const { run, blueprint, account, deployment, revision } = work;
  const implied = await blueprint.adoption.spec?.(
    main,
    others,
    catalogFor(services, account, deployment.region),
  );
  const { values: spec, issues } = blueprint.read({
    ...fromProvider(blueprint.fields, main),
    ...implied,
    imported: true,
  });
  const unfit = issues.filter(isError);
  if (unfit.length > 0) return { failure: { reason: "importUnfit", message: "", issues: unfit } };
  await services.db.transaction(async (tx) => {
    await tx
      .update(revisions)
      .set({ spec, specVersion: blueprint.specVersion })
      .where(eq(revisions.id, revision.id));
    await audit(tx, { teamId: run.teamId }, "revision.fill", deployment.id, {
      number: revision.number,
      changes: diffSpecs({}, spec),
    });
  });
  return { revision: { ...revision, spec } };
}
