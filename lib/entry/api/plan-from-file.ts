import { isEqual } from "es-toolkit";
import * as z from "zod";
import { loadBlueprint } from "@/lib/blueprints/registry";
import type { Context } from "@/lib/identity/core/context";
import { operation } from "@/lib/identity/core/operation";
import { DeploymentName } from "@/lib/provisioning/core/deployment-name";
import { planDeployment } from "@/lib/provisioning/deployments/plan-deployment";
import type { StartedRun } from "@/lib/provisioning/runs/start-run";
import { startSpeculativePlan } from "@/lib/provisioning/speculation/speculative-plans";
import { revisionOf, secretsOf, specWithSecrets } from "@/lib/provisioning/store/revisions";
import { teamRun } from "@/lib/provisioning/store/runs";
import { restoreSecrets } from "@/lib/spec/secrets";
import { type FilePlan, FileRequest, requestFromFile } from "./file-request";
import { MAX_FILE_REQUEST_BYTES } from "./spec-files";

/** Finds an identical plan that waits. It is used again, because it may already have been approved. */
async function identicalPlan(ctx: Context, { editable, request }: FilePlan): Promise<StartedRun | undefined> {
  if (!editable) return undefined;
  const { id: deploymentId, openRun, lifetimeDays, blueprintId } = editable.deployment;
  const sameLifetime = editable.running || !request.expiresInDays || request.expiresInDays === lifetimeDays;
  if (openRun?.status !== "planned" || openRun.kind !== "deploy" || !sameLifetime) return undefined;
  const blueprint = await loadBlueprint(blueprintId);
  const planned = await revisionOf(ctx.db, deploymentId, (await teamRun(ctx, openRun.id)).revision);
  const stored = secretsOf(ctx.vault, await revisionOf(ctx.db, deploymentId, editable.revision));
  const wanted = blueprint.read(
    restoreSecrets(blueprint.fields, request.spec, stored),
    editable.running,
  ).values;
  return isEqual(wanted, specWithSecrets(ctx.vault, blueprint, planned))
    ? { runId: openRun.id, deploymentId, revision: planned.number }
    : undefined;
}

// Only the file says which deployment it is, so the operations that these two call check the relation to that one.

export const planFromFile = operation({
  route: "POST /spec-files/plan",
  summary: "Start a run that makes the deployment of a file's name match the file",
  permission: "deploy",
  relation: "none",
  withinAccounts: true,
  input: FileRequest,
  maxBytes: MAX_FILE_REQUEST_BYTES,
  async run(ctx, asked): Promise<StartedRun & { notes: string[]; discardedRunId?: string }> {
    const plan = await requestFromFile(ctx, asked);
    const { notes, request, editable } = plan;
    const waiting = await identicalPlan(ctx, plan);
    if (waiting) return { notes, ...waiting };
    return {
      notes,
      ...(await planDeployment(ctx, request)),
      discardedRunId: editable?.deployment.openRun?.id,
    };
  },
});

export const speculateFromFile = operation({
  route: "POST /speculative-plans",
  summary: "Plan a file without changing or storing a deployment",
  permission: "plan",
  relation: "none",
  withinAccounts: true,
  input: FileRequest.extend({
    after: z
      .array(DeploymentName)
      .max(200)
      .default([])
      .describe(
        "Deployments that will be applied first. The file may name them although they do not exist yet",
      ),
  }),
  maxBytes: MAX_FILE_REQUEST_BYTES,
  async run(ctx, { after, ...asked }): Promise<{ id: string; notes: string[] }> {
    const { notes, request, unknown } = await requestFromFile(ctx, asked, after);
    return { notes, id: await startSpeculativePlan(ctx, { ...request, unknown }) };
  },
});
