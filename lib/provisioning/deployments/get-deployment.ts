import { eq } from "drizzle-orm";
import { pick } from "es-toolkit";
import * as z from "zod";
import type { ConnectHint, ScalableSize, WorkloadKind } from "@/lib/blueprints/blueprint";
import { loadBlueprint } from "@/lib/blueprints/registry";
import type { ResourceRecord } from "@/lib/engine/types";
import { openCatalog } from "@/lib/identity/accounts/catalog";
import { Id, operation } from "@/lib/identity/core/operation";
import type { JsonObject } from "@/lib/platform/json";
import { isScheduleOrphaned, toDeployment } from "../access/relations";
import type { Exemption } from "../core/policy";
import type { HeldTimer } from "../core/timers";
import type { Weekly } from "../core/weekly";
import { type RunSummary, runsWhere } from "../runs/get-run";
import { canRetry } from "../runs/retry-run";
import { type NamedShare, sharesOf } from "../store/allocations";
import { teamDeployment } from "../store/deployments";
import { leftBehindBy } from "../store/left-behind";
import { ownLogin } from "../store/logins";
import { revisionOf, runningSpec, withOrigin } from "../store/revisions";
import { lastConfirmedRun } from "../store/runs";
import { type DeploymentSummary, summaryOf } from "../store/summaries";
import { lockFor, type TemplateLock } from "../store/template-locks";
import { runs } from "../tables";
import { knownTo } from "./rebase";
import { currentRevisionOf, type RevisionState } from "./revision-history";

export interface DeploymentView extends DeploymentSummary {
  appliedRevision: number | null;
  spec: JsonObject;
  outputs: JsonObject;
  resources: ResourceRecord[];
  /** This is the last revision that had any effect. */
  currentRevision: RevisionState | null;
  lastRun: RunSummary | null;
  /** Scale and a schedule can change these sizes. */
  scalable: ScalableSize[];
  /** The spot advisor has advice for the deployment's blueprint. */
  advisable: boolean;
  /** This run left the deployment incomplete, and can be tried again. */
  retryableRunId: string | null;
  /** The cloud keeps and bills these former machines until their subscription ends. */
  leftBehind: { id: string; name: string }[];
  /** The deployment has storage that a destroy can keep. */
  hasStorage: boolean;
  protected: boolean;
  timersEndJobs: boolean;
  /** These timers wait for a person, because they had fallen due when a backup was restored. */
  heldTimers: HeldTimer[];
  sharedWith: string[];
  /** These members of `sharedWith` have Edit, and the others have Use. */
  editorIds: string[];
  exemption: Exemption | null;
  /** These are today's shares. */
  costCentres: NamedShare[];
  /** The deployment goes back to these sizes at this time. If it is overdue, the time is that of the next try. */
  scaleBack: { at: string; sizes: Record<string, number>; waits?: boolean; overdue?: boolean } | null;
  /** These autoscaling limits come back once the budget has money again. */
  heldSizes: Record<string, number> | null;
  workload?: WorkloadKind;
  schedule: Weekly | null;
  nextScaling: string | undefined;
  /** Whoever set the schedule has lost the right to, so its plans wait for a person. */
  scheduleOrphaned: boolean;
}

/** The Edit wizard opens with these values. */
export interface Editable {
  deployment: DeploymentSummary;
  revision: number;
  /** The edit sets out to replace this applied revision. Later ones are merged with it. */
  replaces: number;
  spec: JsonObject;
  /** A change is judged against this spec of the machines that run now. */
  running?: JsonObject;
  /** This template lock binds the caller's edit. */
  lock: TemplateLock | null;
}

export const getDeployment = operation({
  route: "GET /deployments/{deploymentId}",
  summary: "Get a deployment",
  permission: "read",
  input: Id,
  async run(ctx, id): Promise<DeploymentView> {
    const summary = await summaryOf(ctx, id);
    const row = await teamDeployment(ctx, id);
    const { appliedRevision, resources, schedule } = row;
    const blueprint = await loadBlueprint(row.blueprintId);
    const { resourceTypes, workload } = blueprint;
    const { spec } = await revisionOf(ctx.db, row.id, appliedRevision);
    const [newest = null] = await runsWhere(ctx, eq(runs.deploymentId, row.id));
    const stopped = row.status === "incomplete" ? await lastConfirmedRun(ctx.db, row.id) : undefined;
    return {
      ...summary,
      ...pick(row, ["appliedRevision", "outputs", "resources", "editorIds", "exemption"]),
      ...pick(row, ["protected", "timersEndJobs", "heldTimers"]),
      hasStorage: resources.some(({ type }) => resourceTypes[type]?.holdsData),
      sharedWith: [...row.editorIds, ...row.userIds],
      costCentres: await sharesOf(ctx.db, row.teamId, row.id),
      scaleBack: row.scaleBack &&
        row.scaleBackDueAt && {
          at: row.scaleBackDueAt.toISOString(),
          ...pick(row.scaleBack, ["sizes", "waits", "overdue"]),
        },
      heldSizes: row.budgetHold?.sizes ?? null,
      workload,
      schedule: schedule && { timeZone: schedule.timeZone, entries: schedule.entries },
      nextScaling: row.scheduleDueAt?.toISOString(),
      scheduleOrphaned: await isScheduleOrphaned(ctx.db, row),
      spec,
      currentRevision: await currentRevisionOf(ctx.db, row),
      lastRun: newest,
      scalable: blueprint.scalable(spec),
      advisable: Boolean(blueprint.advisable),
      retryableRunId: stopped && (await canRetry(ctx.db, stopped)) ? stopped.id : null,
      leftBehind: await leftBehindBy(ctx.db, row.id),
    };
  },
});

export const getEditable = operation({
  permission: "read",
  input: z.object({ id: z.string(), revision: z.int32().positive().optional() }),
  async run(ctx, request): Promise<Editable> {
    const deployment = await summaryOf(ctx, request.id);
    const row = await teamDeployment(ctx, deployment.id);

    const revision = await revisionOf(ctx.db, deployment.id, request.revision ?? row.appliedRevision);
    const known = await knownTo(ctx.db, row, revision);
    const running = await runningSpec(ctx.db, row);
    return {
      deployment,
      revision: revision.number,
      // Whoever opens a revision that was once applied means to go back to it.
      replaces: known === revision.number ? (row.appliedRevision ?? known) : known,
      spec: withOrigin(revision.spec, row),
      running,
      lock: await lockFor(ctx, row),
    };
  },
});

/** Asks the cloud, because an address can change without any run. */
export const getConnectHints = operation({
  route: "GET /deployments/{deploymentId}/connect",
  summary: "Say how to connect",
  permission: "read",
  relation: toDeployment("use"),
  input: Id,
  async run(ctx, id): Promise<ConnectHint[]> {
    const deployment = await teamDeployment(ctx, id);
    if (deployment.status !== "ready") return [];
    const blueprint = await loadBlueprint(deployment.blueprintId);
    const { spec } = await revisionOf(ctx.db, deployment.id, deployment.appliedRevision);
    const catalog = await openCatalog(ctx, deployment);
    return blueprint.connect(spec, deployment.outputs, catalog, await ownLogin(ctx, deployment.id));
  },
});
