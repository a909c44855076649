import { and, inArray, ne } from "drizzle-orm";
import { difference } from "es-toolkit";
import { accessTo } from "@/lib/accounts/access";
import { possibleIds } from "@/lib/blueprints/resources/finders";
import { catalogFor } from "@/lib/catalog/catalog";
import type { Services } from "@/lib/context";
import { claims } from "@/lib/db/schema";
import { isCloudResource, nameOf } from "@/lib/engine/internals/names";
import type { State } from "@/lib/engine/internals/state";
import type { Work } from "./engine-task";

/** For each resource whose creation was never recorded, the ids in the cloud that could be it and that nobody else has had. */
export async function candidatesFor(
  services: Services,
  { account, deployment }: Work,
  state: State,
): Promise<Record<string, string[]>> {
  const candidates: Record<string, string[]> = {};
  for (const {
    resource: { urn, inputs },
    type,
  } of state.pending) {
    if (type !== "creating" || !isCloudResource(urn)) continue;
    services.clouds.forget(accessTo(services.vault, account));
    const ids = await possibleIds(nameOf(urn).type, inputs, catalogFor(services, account, deployment.region));
    const taken = await services.db
      .select()
      .from(claims)
      .where(and(inArray(claims.resourceId, ids), ne(claims.deploymentId, deployment.id)));
    candidates[urn] = difference(ids, [
      ...taken.map(({ resourceId }) => resourceId),
      ...state.summary.resources.map(({ id }) => id),
    ]);
  }
  return candidates;
}
