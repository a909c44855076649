import { desc, eq } from "drizzle-orm";
import { loadBlueprint, migrated } from "@/lib/blueprints/registry";
import type { Context } from "@/lib/identity/core/context";
import { users } from "@/lib/identity/tables";
import { iso } from "@/lib/platform/db/rows";
import type { JsonObject } from "@/lib/platform/json";
import { diffSpecs, type SpecChange } from "@/lib/spec/diff";
import type { RunSummary } from "../runs/get-run";
import { appliedRevisions } from "../store/revisions";
import { type Deployment, revisions } from "../tables";

export interface RevisionView {
  number: number;
  author: string;
  createdAt: string;
  state: "applied" | "partlyApplied" | "notApplied";
  /** It is the last that had any effect. */
  current: boolean;
  /** It has been in effect, whole or in part. */
  applied: boolean;
  /** The revision that was applied when it was saved. */
  follows: number | null;
  /** Against that one. */
  changes: SpecChange[];
}

/** By its last run that had any effect. One that a node task wrote has no run, and is applied from the start. */
function stateOf(number: number, history: RunSummary[], recorded: number[]): RevisionView["state"] {
  const own = history.filter(
    (run) => run.revision === number && (run.kind === "deploy" || run.kind === "import"),
  );
  const last = own.find(({ status, tookEffect }) => status === "succeeded" || tookEffect);
  if (last) return last.status === "succeeded" ? "applied" : "partlyApplied";
  return recorded.includes(number) && !own.some(({ confirmedAt }) => confirmedAt) ? "applied" : "notApplied";
}

/** `history` holds the deployment's runs, newest first. */
export async function listRevisions(
  { db }: Context,
  deployment: Deployment,
  history: RunSummary[],
): Promise<RevisionView[]> {
  const { id: deploymentId, blueprintId, appliedRevision, liveRevision } = deployment;
  const recorded = await appliedRevisions(db, deployment);
  const states = (number: number): RevisionView["state"] => stateOf(number, history, recorded);
  const current =
    appliedRevision && states(appliedRevision) === "notApplied" ? liveRevision : appliedRevision;
  const blueprint = await loadBlueprint(blueprintId);
  const { number, follows, spec, specVersion, createdAt } = revisions;
  const stored = await db
    .select({ number, follows, spec, specVersion, createdAt: iso(createdAt), author: users.name })
    .from(revisions)
    .innerJoin(users, eq(users.id, revisions.createdBy))
    .where(eq(revisions.deploymentId, deploymentId))
    .orderBy(desc(revisions.number));
  const rows = stored.map((row) => migrated(blueprint, row));
  const specs = new Map<number | null, JsonObject>(rows.map(({ number, spec }) => [number, spec]));
  return rows.map(({ number, follows, author, spec, createdAt }) => ({
    number,
    follows,
    author,
    createdAt,
    state: states(number),
    current: number === current,
    applied: states(number) !== "notApplied",
    changes: diffSpecs(specs.get(follows) ?? {}, spec),
  }));
}
