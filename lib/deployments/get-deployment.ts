import { desc, eq } from "drizzle-orm";
import * as z from "zod";
import { teamAccount } from "@/lib/accounts/access";
import type { ConnectHint } from "@/lib/blueprints/blueprint";
import { loadBlueprint, migrated } from "@/lib/blueprints/registry";
import { catalogFor } from "@/lib/catalog/catalog";
import type { Context } from "@/lib/context";
import { revisions, users } from "@/lib/db/schema";
import type { ResourceRecord } from "@/lib/engine/types";
import { parseInput } from "@/lib/input";
import type { JsonObject } from "@/lib/json";
import type { Weekly } from "@/lib/lifecycle/weekly";
import { listRuns, type RunSummary } from "@/lib/runs/get-run";
import { diffSpecs, type SpecChange } from "@/lib/spec/diff";
import { authorize, governs } from "@/lib/teams/roles";
import { lockOn, type TemplateLock } from "@/lib/templates/locks";
import { revisionOf, runningSpec, withOrigin } from "./revisions";
import { teamDeployment } from "./store";
import { type DeploymentSummary, summaryOf } from "./summaries";

export interface RevisionView {
  number: number;
  author: string;
  createdAt: string;
  /** Against the revision before it. */
  changes: SpecChange[];
}

export interface DeploymentView extends DeploymentSummary {
  appliedRevision: number | null;
  spec: JsonObject;
  outputs: JsonObject;
  resources: ResourceRecord[];
  revisions: RevisionView[];
  runs: RunSummary[];
  protected: boolean;
  schedule: Weekly | null;
  nextScaling: string | undefined;
}

/** What the Edit wizard opens with. */
export interface Editable {
  deployment: DeploymentSummary;
  revision: number;
  spec: JsonObject;
  /** The spec of the machines that run now, against which a change is judged. */
  running?: JsonObject;
  /** What binds this person's edit. */
  lock: TemplateLock | null;
}

async function listRevisions(
  { db }: Context,
  { id: deploymentId, blueprintId }: DeploymentSummary,
): Promise<RevisionView[]> {
  const blueprint = await loadBlueprint(blueprintId);
  const stored = await db
    .select({
      number: revisions.number,
      spec: revisions.spec,
      specVersion: revisions.specVersion,
      createdAt: revisions.createdAt,
      author: users.name,
    })
    .from(revisions)
    .innerJoin(users, eq(users.id, revisions.createdBy))
    .where(eq(revisions.deploymentId, deploymentId))
    .orderBy(desc(revisions.number));
  const rows = stored.map((row) => migrated(blueprint, row));
  return rows.map(({ number, author, spec, createdAt }, index) => ({
    number,
    author,
    createdAt: createdAt.toISOString(),
    changes: diffSpecs(rows[index + 1]?.spec ?? {}, spec),
  }));
}

export async function getDeployment(ctx: Context, id: unknown): Promise<DeploymentView> {
  const summary = await summaryOf(ctx, id);
  const row = await teamDeployment(ctx.db, ctx.actor.teamId, id);
  const { appliedRevision, outputs, resources, schedule } = row;
  return {
    ...summary,
    appliedRevision,
    protected: row.protected,
    schedule: schedule && { timeZone: schedule.timeZone, entries: schedule.entries },
    nextScaling: row.scheduleDueAt?.toISOString(),
    outputs,
    resources,
    spec: (await revisionOf(ctx.db, summary.id, appliedRevision)).spec,
    revisions: await listRevisions(ctx, summary),
    runs: await listRuns(ctx, summary.id),
  };
}

export async function getEditable(ctx: Context, raw: unknown): Promise<Editable> {
  const request = parseInput(z.object({ id: z.string(), revision: z.int32().positive().optional() }), raw);
  const deployment = await summaryOf(ctx, request.id);
  const row = await teamDeployment(ctx.db, ctx.actor.teamId, deployment.id);

  const { number, spec } = await revisionOf(ctx.db, deployment.id, request.revision ?? row.appliedRevision);
  const running = await runningSpec(ctx.db, row);
  return {
    deployment,
    revision: number,
    spec: withOrigin(spec, row),
    running,
    lock: governs(ctx.actor) ? null : await lockOn(ctx.db, row),
  };
}

/** Asks the cloud, because an address can change without any run. */
export async function getConnectHints(ctx: Context, id: unknown): Promise<ConnectHint[]> {
  authorize(ctx.actor, "read");
  const deployment = await teamDeployment(ctx.db, ctx.actor.teamId, id);
  if (deployment.status !== "ready") return [];
  const account = await teamAccount(ctx.db, ctx.actor.teamId, deployment.accountId);
  const blueprint = await loadBlueprint(deployment.blueprintId);
  const { spec } = await revisionOf(ctx.db, deployment.id, deployment.appliedRevision);
  return blueprint.connect(spec, deployment.outputs, catalogFor(ctx, account, deployment.region));
}
