import { and, inArray, ne } from "drizzle-orm";
import { differenceBy } from "es-toolkit";
import { isCloudResource, nameOf } from "@/lib/engine/internals/names";
import type { State } from "@/lib/engine/internals/state";
import type { Candidates } from "@/lib/engine/types";
import { accessTo } from "@/lib/identity/accounts/access";
import { catalogFor } from "@/lib/identity/accounts/catalog";
import type { Services } from "@/lib/identity/core/context";
import { found } from "@/lib/platform/errors";
import { claimedId } from "@/lib/provisioning/store/claims";
import type { LoadedRun } from "../store/loaded-deployment";
import { claims } from "../tables";

/** For each resource whose creation was never recorded, the ids in the cloud that could be it and that nobody else has had. */
export async function candidatesFor(
  services: Services,
  { account, deployment, blueprint }: LoadedRun,
  state: State,
): Promise<Record<string, Candidates>> {
  const candidates: Record<string, Candidates> = {};
  for (const {
    resource: { urn, inputs },
    type,
  } of state.pending) {
    if (type !== "creating" || !isCloudResource(urn)) continue;
    services.clouds.forget(accessTo(services.vault, account));
    const { find, taggedLater = false } = found(blueprint.resourceTypes[nameOf(urn).type]);
    const ids = await find(inputs, catalogFor(services, account, deployment.region));
    const taken = await services.db
      .select()
      .from(claims)
      .where(and(inArray(claims.resourceId, ids.map(claimedId)), ne(claims.deploymentId, deployment.id)));
    const known = [
      ...taken.map(({ resourceId }) => resourceId),
      ...state.summary.resources.map(({ id }) => id),
    ];
    candidates[urn] = { ids: differenceBy(ids, known, claimedId), mayBeUntagged: taggedLater };
  }
  return candidates;
}
