import { and, eq, inArray, isNotNull, ne, or } from "drizzle-orm";
import { differenceBy } from "es-toolkit";
import { map } from "es-toolkit/compat";
import { isCloudResource, nameOf } from "@/lib/engine/internals/names";
import { encrypterOf } from "@/lib/engine/internals/stack-key";
import type { State } from "@/lib/engine/internals/state";
import type { PendingOperation } from "@/lib/engine/internals/state-format";
import { makesResource, unrecordedCreations } from "@/lib/engine/internals/unrecorded-creations";
import type { Candidates } from "@/lib/engine/types";
import { accessTo } from "@/lib/identity/accounts/access";
import { catalogFor } from "@/lib/identity/accounts/catalog";
import type { Services } from "@/lib/identity/core/context";
import { found } from "@/lib/platform/errors";
import { claimedId } from "../store/claims";
import { fullProgramOf, type LoadedRun, stackOf } from "../store/loaded-deployment";
import { revisionOf } from "../store/revisions";
import { lastRun } from "../store/runs";
import { claims, type Run, runs } from "../tables";

/**
 * Tells whether an apply may have made something that its state lacks. A refusal leaves no doubt, and a search after
 * one could adopt the resource of the same name that caused it.
 */
export function mayHaveUnrecordedResources(run: Pick<Run, "kind" | "status" | "failure" | "plan">): boolean {
  const { kind, status, failure, plan } = run;
  if (kind !== "deploy" || !plan?.steps.some(makesResource)) return false;
  const unanswered = failure?.resource && !failure.code && ["unknown", "timeout"].includes(failure.reason);
  return status === "interrupted" || Boolean(unanswered);
}

/** Lists what the last apply may have made, until a recovery or a plan has searched for it. */
export async function possiblyUnrecordedCreations(
  { db, vault }: Services,
  loaded: LoadedRun,
  state: State,
  encryptionSalt: string,
): Promise<PendingOperation[]> {
  const { deployment } = loaded;
  if (deployment.status !== "incomplete") return [];
  const recovered = and(eq(runs.kind, "recover"), eq(runs.status, "succeeded"));
  const last = await lastRun(db, deployment.id, or(isNotNull(runs.plan), recovered));
  if (!last?.plan || !last.confirmedAt || !mayHaveUnrecordedResources(last)) return [];
  const revision = await revisionOf(db, deployment.id, last.revision);
  return unrecordedCreations(
    last.plan,
    fullProgramOf(vault, { ...loaded, revision }),
    state,
    await encrypterOf({ ...stackOf(vault, deployment), encryptionSalt }),
  );
}

/** Finds the ids in the cloud that each unrecorded creation could have, apart from other deployments' ids. */
export async function candidatesFor(
  services: Services,
  { account, deployment, blueprint }: LoadedRun,
  state: State,
): Promise<Record<string, Candidates>> {
  const candidates: Record<string, Candidates> = {};
  for (const { resource, type } of state.pending) {
    const { urn, inputs } = resource;
    if (type !== "creating" || !isCloudResource(urn)) continue;
    services.clouds.forget(accessTo(services.vault, account));
    const { find, taggedLater = false } = found(blueprint.resourceTypes[nameOf(urn).type]);
    const ids = await find(inputs, catalogFor(services, account, deployment.region));
    const taken = await services.db
      .select()
      .from(claims)
      .where(and(inArray(claims.resourceId, ids.map(claimedId)), ne(claims.deploymentId, deployment.id)));
    const known = [...map(taken, "resourceId"), ...map(state.summary.resources, "id")];
    candidates[urn] = { ids: differenceBy(ids, known, claimedId), mayBeUntagged: taggedLater };
  }
  return candidates;
}
