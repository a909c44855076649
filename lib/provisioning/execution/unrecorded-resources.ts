import { and, eq, isNotNull, or } from "drizzle-orm";
import { encrypterOf } from "@/lib/engine/internals/stack-key";
import type { State } from "@/lib/engine/internals/state";
import type { PendingOperation } from "@/lib/engine/internals/state-format";
import { makesResource, unrecordedCreations } from "@/lib/engine/internals/unrecorded-creations";
import type { Services } from "@/lib/identity/core/context";
import { fullProgramOf, type LoadedRun, stackOf } from "../store/loaded-deployment";
import { revisionOf } from "../store/revisions";
import { lastRun } from "../store/runs";
import { type Run, runs } from "../tables";

/**
 * Whether an apply may have made something that its state does not mention. A refusal leaves no doubt,
 * and searching after one could adopt the very namesake that caused it.
 */
export function mayHaveUnrecordedResources({
  kind,
  status,
  failure,
  plan,
}: Pick<Run, "kind" | "status" | "failure" | "plan">): boolean {
  if (kind !== "deploy" || !plan?.steps.some(makesResource)) return false;
  const unanswered = failure?.resource && !failure.code && ["unknown", "timeout"].includes(failure.reason);
  return status === "interrupted" || Boolean(unanswered);
}

/** What the last apply may have made, until a recovery or a plan has searched for it. */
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
