import * as z from "zod";
import { ReviewRequest, reviewRun } from "@/lib/approvals/review-run";
import { isStillAllowed } from "@/lib/auth/still-allowed";
import { assess } from "@/lib/deployments/assess";
import { editRequest } from "@/lib/deployments/edit-request";
import { forgetDeployment, ForgetRequest } from "@/lib/deployments/forget-deployment";
import { getConnectHints, getDeployment, getEditable } from "@/lib/deployments/get-deployment";
import { issueKubeconfig, KubeconfigRequest } from "@/lib/deployments/kubeconfig";
import { planDeployment } from "@/lib/deployments/plan-deployment";
import { DestroyRequest, planDestroy } from "@/lib/deployments/plan-destroy";
import { planFromPreset, PresetRequest } from "@/lib/deployments/plan-from-preset";
import { ImportRequest, planImport } from "@/lib/deployments/plan-import";
import { Proposal } from "@/lib/deployments/proposal";
import { removeDeployment } from "@/lib/deployments/remove-deployment";
import { planRollBack, RollBackRequest } from "@/lib/deployments/roll-back";
import { pageDeployments, summaryOf } from "@/lib/deployments/summaries";
import { getDrift, requestDriftCheck, settleDrift, SettleRequest } from "@/lib/drift/drift";
import { AppError } from "@/lib/errors";
import { exportDeployment } from "@/lib/export/export-deployment";
import { JsonObjectInput, parseInput } from "@/lib/input";
import {
  ExpiryRequest,
  extendExpiry,
  ProtectionRequest,
  setExpiry,
  setProtection,
} from "@/lib/lifecycle/expiry";
import { saveSchedule, ScheduleRequest } from "@/lib/lifecycle/schedule";
import { cursorPage, CursorRequest, PageLimit } from "@/lib/paging";
import { cancelRun } from "@/lib/runs/cancel-run";
import { ConfirmRequest, confirmRun } from "@/lib/runs/confirm-run";
import { readEvents } from "@/lib/runs/events";
import { untilRested } from "@/lib/runs/follow-run";
import { getRun, listRuns } from "@/lib/runs/get-run";
import { getImpact } from "@/lib/runs/impact";
import { recoverDeployment } from "@/lib/runs/recover-deployment";
import { retryRun } from "@/lib/runs/retry-run";
import { downloadSnapshot, listSnapshots, RestoreRequest, restoreSnapshot } from "@/lib/snapshots/snapshots";
import { authorize } from "@/lib/teams/roles";
import { listTemplates, removeTemplate, saveTemplate, TemplateRequest } from "@/lib/templates/templates";
import { describeBlueprints } from "./blueprints";
import { byId, listed, type Operation } from "./operation";
import {
  AssessmentResource,
  BlueprintResource,
  DeploymentDetail,
  DeploymentResource,
  Item,
  pageSchema,
  RunDetail,
  RunResource,
  StartedResource,
} from "./resources";

const EditRequest = z.object({
  deploymentId: z.string(),
  spec: JsonObjectInput,
  basedOn: z.int32().positive().optional(),
});
const RunRequest = z.object({
  runId: z.string(),
  wait: z.int().min(0).max(300).default(0).describe("Seconds to wait while a worker has the run"),
});
const EventsRequest = z.object({
  runId: z.string(),
  cursor: z
    .string()
    .regex(/^\d{1,9}$/)
    .default("0"),
  limit: PageLimit,
});

export const DEPLOYMENT_OPERATIONS: Record<string, Operation> = {
  "GET /blueprints": listed(
    "List blueprints, with the JSON Schema of their spec and their presets",
    describeBlueprints,
    BlueprintResource,
  ),
  "POST /assessments": {
    summary: "Price and check a spec without storing it",
    input: Proposal,
    output: AssessmentResource,
    call: assess,
  },
  "GET /deployments": {
    summary: "List deployments, newest first",
    input: CursorRequest,
    output: pageSchema(DeploymentResource),
    call: pageDeployments,
  },
  "POST /deployments": {
    summary: "Plan a new deployment",
    input: PresetRequest,
    output: StartedResource,
    call: planFromPreset,
  },
  "POST /imports": {
    summary: "Plan adopting what exists",
    input: ImportRequest,
    output: StartedResource,
    call: planImport,
  },
  "GET /deployments/{deploymentId}": byId("Get a deployment", getDeployment, DeploymentDetail),
  "PATCH /deployments/{deploymentId}": {
    summary: "Plan a change to the given top-level fields; null clears one",
    input: EditRequest,
    output: StartedResource,
    async call(ctx, input) {
      authorize(ctx.actor, "deploy");
      const { deploymentId, spec, basedOn } = parseInput(EditRequest, input);
      const editable = await getEditable(ctx, { id: deploymentId, revision: basedOn });
      return planDeployment(ctx, editRequest(editable, { ...editable.spec, ...spec }));
    },
  },
  "DELETE /deployments/{deploymentId}": byId(
    "Take a deployment without resources off the list",
    removeDeployment,
  ),
  "POST /deployments/{deploymentId}/destroy": {
    summary: "Plan destroying a deployment",
    input: DestroyRequest,
    output: StartedResource,
    call: planDestroy,
  },
  "POST /deployments/{deploymentId}/forget": {
    summary: "Stop managing a deployment",
    input: ForgetRequest,
    call: forgetDeployment,
  },
  "POST /deployments/{deploymentId}/rollback": {
    summary: "Plan an earlier revision",
    input: RollBackRequest,
    output: StartedResource,
    call: planRollBack,
  },
  "POST /deployments/{deploymentId}/recover": byId(
    "Find and adopt what an interrupted run made",
    recoverDeployment,
    StartedResource,
  ),
  "GET /deployments/{deploymentId}/drift": byId("Get the last drift check", getDrift),
  "POST /deployments/{deploymentId}/drift": byId("Check for drift now", requestDriftCheck),
  "POST /deployments/{deploymentId}/drift/plan": {
    summary: "Plan restoring the spec, or accepting the change",
    input: SettleRequest,
    output: StartedResource,
    call: settleDrift,
  },
  "PUT /deployments/{deploymentId}/expiry": {
    summary: "Set the expiry",
    input: ExpiryRequest,
    call: setExpiry,
  },
  "POST /deployments/{deploymentId}/extend": byId("Put the expiry off by a week", extendExpiry),
  "PUT /deployments/{deploymentId}/schedule": {
    summary: "Set the weekly schedule",
    input: ScheduleRequest,
    call: saveSchedule,
  },
  "PUT /deployments/{deploymentId}/protection": {
    summary: "Turn deletion protection on or off",
    input: ProtectionRequest,
    call: setProtection,
  },
  "GET /deployments/{deploymentId}/snapshots": listed("List state snapshots", (ctx, { deploymentId }) =>
    listSnapshots(ctx, deploymentId),
  ),
  "GET /snapshots/{snapshotId}": byId("Download a state snapshot", downloadSnapshot),
  "POST /snapshots/{snapshotId}/restore": {
    summary: "Restore a state snapshot",
    input: RestoreRequest,
    output: StartedResource,
    call: restoreSnapshot,
  },
  "GET /deployments/{deploymentId}/connect": byId("Say how to connect", getConnectHints),
  "POST /deployments/{deploymentId}/kubeconfig": {
    summary: "Issue a short-lived kubeconfig",
    input: KubeconfigRequest,
    secret: true,
    output: z.object({ kubeconfig: z.string() }),
    call: async (ctx, input) => ({ kubeconfig: await issueKubeconfig(ctx, input) }),
  },
  "GET /deployments/{deploymentId}/export": byId(
    "Export a Pulumi project",
    async (ctx, id) => {
      const { fileName, zip } = await exportDeployment(ctx, id);
      return { fileName, zip: Buffer.from(zip).toString("base64") };
    },
    z.object({ fileName: z.string(), zip: z.base64() }),
  ),
  "GET /deployments/{deploymentId}/runs": listed(
    "List a deployment's runs",
    async (ctx, { deploymentId }) => listRuns(ctx, (await summaryOf(ctx, deploymentId)).id),
    RunResource,
  ),
  "GET /runs/{runId}": {
    summary: "Get a run with its plan, prices and clearance",
    input: RunRequest,
    output: RunDetail,
    async call(ctx, input) {
      const { runId, wait } = parseInput(RunRequest, input);
      if (wait) await untilRested(ctx, runId, AbortSignal.timeout(wait * 1000));
      if (!(await isStillAllowed(ctx.db, ctx.actor))) throw new AppError("badToken");
      return getRun(ctx, runId);
    },
  },
  "GET /runs/{runId}/events": {
    summary: "Read a run's log. The last id seen is the cursor for what comes later",
    input: EventsRequest,
    output: pageSchema(Item),
    async call(ctx, input) {
      const { runId, cursor, limit } = parseInput(EventsRequest, input);
      const events = await readEvents(ctx, { runId, after: Number(cursor), limit: limit + 1 });
      return cursorPage(
        events.map(({ seq, event }) => ({ id: String(seq), ...event })),
        limit,
      );
    },
  },
  "GET /runs/{runId}/impact": byId("Say what a plan's deletions reach", getImpact),
  "POST /runs/{runId}/confirm": { summary: "Apply a plan", input: ConfirmRequest, call: confirmRun },
  "POST /runs/{runId}/reviews": {
    summary: "Request approval, comment, approve or reject",
    input: ReviewRequest,
    call: reviewRun,
  },
  "POST /runs/{runId}/cancel": byId("Cancel a run, or discard its plan", cancelRun),
  "POST /runs/{runId}/retry": byId("Plan a failed run again", retryRun, StartedResource),
  "GET /templates": listed("List templates", listTemplates),
  "POST /templates": { summary: "Save a template", input: TemplateRequest, call: saveTemplate },
  "DELETE /templates/{id}": byId("Remove a template", removeTemplate),
};
