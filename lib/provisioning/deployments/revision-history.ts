import { and, desc, eq, inArray } from "drizzle-orm";
import { compact } from "es-toolkit";
import { map } from "es-toolkit/compat";
import * as z from "zod";
import { loadBlueprint, migrated } from "@/lib/blueprints/registry";
import { operation } from "@/lib/identity/core/operation";
import { users } from "@/lib/identity/tables";
import type { Db } from "@/lib/platform/db/connection";
import { iso, olderThan } from "@/lib/platform/db/rows";
import { type CursorPage, cursorPage, IdCursorRequest } from "@/lib/platform/paging";
import { diffSpecs, type SpecChange } from "@/lib/spec/diff";
import { teamDeployment } from "../store/deployments";
import { appliedRevisions } from "../store/revisions";
import { type Deployment, revisions, runs } from "../tables";

export interface RevisionState {
  number: number;
  state: "applied" | "partlyApplied" | "notApplied";
}

export interface RevisionView extends RevisionState {
  id: string;
  author: string;
  createdAt: string;
  /** That revision was the applied one when this one was saved. */
  follows: number | null;
  /** The spec differs from that of `follows` in these values. */
  changes: SpecChange[];
}

/** A revision's state is that of its last run that had any effect. One that a node task wrote has no run, and counts as applied. */
async function statesOf(
  db: Db,
  deployment: Deployment,
  numbers: number[],
): Promise<(number: number) => RevisionState> {
  const recorded = await appliedRevisions(db, deployment);
  const { revision, status, tookEffect, confirmedAt } = runs;
  const history = await db
    .select({ revision, status, tookEffect, confirmedAt })
    .from(runs)
    .where(
      and(
        eq(runs.deploymentId, deployment.id),
        inArray(revision, numbers),
        inArray(runs.kind, ["deploy", "import"]),
      ),
    )
    .orderBy(desc(runs.number));
  return (number) => {
    const own = history.filter((run) => run.revision === number);
    const last = own.find((run) => run.status === "succeeded" || run.tookEffect);
    if (last) return { number, state: last.status === "succeeded" ? "applied" : "partlyApplied" };
    const isFromTask = recorded.includes(number) && !own.some((run) => run.confirmedAt);
    return { number, state: isFromTask ? "applied" : "notApplied" };
  };
}

/** Gives the last revision that had any effect. */
export async function currentRevisionOf(db: Db, deployment: Deployment): Promise<RevisionState | null> {
  const { appliedRevision, liveRevision } = deployment;
  if (!appliedRevision) return null;
  const stateOf = await statesOf(db, deployment, compact([appliedRevision, liveRevision]));
  const applied = stateOf(appliedRevision);
  if (applied.state !== "notApplied") return applied;
  return liveRevision ? stateOf(liveRevision) : null;
}

export const listRevisions = operation({
  route: "GET /deployments/{deploymentId}/revisions",
  summary: "List a deployment's revisions, newest first",
  permission: "read",
  input: IdCursorRequest.extend({ deploymentId: z.string() }),
  async run(ctx, { deploymentId, cursor, limit }): Promise<CursorPage<RevisionView>> {
    const { db } = ctx;
    const deployment = await teamDeployment(ctx, deploymentId);
    const blueprint = await loadBlueprint(deployment.blueprintId);
    const { id, number, follows, spec, specVersion, createdAt } = revisions;
    const own = eq(revisions.deploymentId, deployment.id);
    const rows = await db
      .select({ id, number, follows, spec, specVersion, createdAt: iso(createdAt), author: users.name })
      .from(revisions)
      .innerJoin(users, eq(users.id, revisions.createdBy))
      .where(and(own, await olderThan(db, revisions, number, cursor)))
      .orderBy(desc(number))
      .limit(limit + 1);
    const followed = await db
      .select({ number, spec, specVersion })
      .from(revisions)
      .where(and(own, inArray(number, compact(rows.map((row) => row.follows)))));
    const stateOf = await statesOf(db, deployment, map(rows, "number"));
    const views = rows.map(({ spec, specVersion, ...row }) => {
      const before = followed.find((one) => one.number === row.follows);
      const after = migrated(blueprint, { spec, specVersion });
      const changes = diffSpecs(before ? migrated(blueprint, before).spec : {}, after.spec);
      return { ...row, ...stateOf(row.number), changes };
    });
    return cursorPage(views, limit);
  },
});
