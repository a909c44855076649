import { desc, eq } from "drizzle-orm";
import * as z from "zod";
import type { ConnectHint } from "@/lib/blueprints/blueprint";
import { loadBlueprint, migrated } from "@/lib/blueprints/registry";
import type { ResourceRecord } from "@/lib/engine/types";
import { openCatalog } from "@/lib/identity/accounts/catalog";
import type { Context } from "@/lib/identity/core/context";
import { Id, operation } from "@/lib/identity/core/operation";
import { canOverrideRules } from "@/lib/identity/core/roles";
import { users } from "@/lib/identity/tables";
import { iso } from "@/lib/platform/db/rows";
import type { JsonObject } from "@/lib/platform/json";
import { diffSpecs, type SpecChange } from "@/lib/spec/diff";
import type { Weekly } from "../core/weekly";
import { type RunSummary, runsWhere } from "../runs/get-run";
import { teamDeployment } from "../store/deployments";
import { revisionOf, runningSpec, withOrigin } from "../store/revisions";
import { type DeploymentSummary, summaryOf } from "../store/summaries";
import { lockOn, type TemplateLock } from "../store/template-locks";
import { revisions, runs } from "../tables";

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
  /** A destroy can keep some of its resources. */
  hasStorage: boolean;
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
  const { number, spec, specVersion, createdAt } = revisions;
  const stored = await db
    .select({ number, spec, specVersion, createdAt: iso(createdAt), author: users.name })
    .from(revisions)
    .innerJoin(users, eq(users.id, revisions.createdBy))
    .where(eq(revisions.deploymentId, deploymentId))
    .orderBy(desc(revisions.number));
  const rows = stored.map((row) => migrated(blueprint, row));
  return rows.map(({ number, author, spec, createdAt }, index) => ({
    number,
    author,
    createdAt,
    changes: diffSpecs(rows[index + 1]?.spec ?? {}, spec),
  }));
}

export const getDeployment = operation({
  route: "GET /deployments/{deploymentId}",
  summary: "Get a deployment",
  query: "deployment",
  permission: "read",
  input: Id,
  async run(ctx, id): Promise<DeploymentView> {
    const summary = await summaryOf(ctx, id);
    const row = await teamDeployment(ctx, id);
    const { appliedRevision, outputs, resources, schedule } = row;
    const { resourceTypes } = await loadBlueprint(row.blueprintId);
    return {
      ...summary,
      appliedRevision,
      hasStorage: resources.some(({ type }) => resourceTypes[type]?.holdsData),
      protected: row.protected,
      schedule: schedule && { timeZone: schedule.timeZone, entries: schedule.entries },
      nextScaling: row.scheduleDueAt?.toISOString(),
      outputs,
      resources,
      spec: (await revisionOf(ctx.db, summary.id, appliedRevision)).spec,
      revisions: await listRevisions(ctx, summary),
      runs: await runsWhere(ctx, eq(runs.deploymentId, row.id)),
    };
  },
});

export const getEditable = operation({
  permission: "read",
  input: z.object({ id: z.string(), revision: z.int32().positive().optional() }),
  async run(ctx, request): Promise<Editable> {
    const deployment = await summaryOf(ctx, request.id);
    const row = await teamDeployment(ctx, deployment.id);

    const { number, spec } = await revisionOf(ctx.db, deployment.id, request.revision ?? row.appliedRevision);
    const running = await runningSpec(ctx.db, row);
    return {
      deployment,
      revision: number,
      spec: withOrigin(spec, row),
      running,
      lock: canOverrideRules(ctx.actor) ? null : await lockOn(ctx.db, row),
    };
  },
});

/** Asks the cloud, because an address can change without any run. */
export const getConnectHints = operation({
  route: "GET /deployments/{deploymentId}/connect",
  summary: "Say how to connect",
  query: "connectHints",
  permission: "read",
  input: Id,
  async run(ctx, id): Promise<ConnectHint[]> {
    const deployment = await teamDeployment(ctx, id);
    if (deployment.status !== "ready") return [];
    const blueprint = await loadBlueprint(deployment.blueprintId);
    const { spec } = await revisionOf(ctx.db, deployment.id, deployment.appliedRevision);
    return blueprint.connect(spec, deployment.outputs, await openCatalog(ctx, deployment));
  },
});
