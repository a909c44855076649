import { eq } from "drizzle-orm";
import type { Failure } from "@/lib/engine/types";
import { catalogFor } from "@/lib/identity/accounts/catalog";
import { audit } from "@/lib/identity/audit/audit";
import type { Services } from "@/lib/identity/core/context";
import { isError } from "@/lib/platform/issues";
import type { JsonObject } from "@/lib/platform/json";
import { diffSpecs } from "@/lib/spec/diff";
import { fromProvider } from "@/lib/spec/wire";
import type { LoadedRun } from "../store/loaded-deployment";
import { type Revision, revisions } from "../tables";

/** An import's revision is empty until the worker has read the resources. This fills it, before anything is planned from it. */
export async function fillImportedSpec(
  services: Services,
  loaded: LoadedRun,
  [main = {}, ...others]: JsonObject[],
): Promise<{ revision?: Revision; failure?: Failure }> {
  const { run, blueprint, account, deployment, revision } = loaded;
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
