import { beforeAll, expect, test } from "vitest";
import { reviewRun } from "@/lib/provisioning/approvals/review-run";
import { forgetDeployment } from "@/lib/provisioning/deployments/forget-deployment";
import { planDeployment } from "@/lib/provisioning/deployments/plan-deployment";
import { planDestroy } from "@/lib/provisioning/deployments/plan-destroy";
import { removeDeployment } from "@/lib/provisioning/deployments/remove-deployment";
import { requestDriftCheck, settleDrift } from "@/lib/provisioning/drift/drift";
import { exportDeployment } from "@/lib/provisioning/export/export-deployment";
import { cancelRun } from "@/lib/provisioning/runs/cancel-run";
import { recoverDeployment } from "@/lib/provisioning/runs/recover-deployment";
import { retryRun } from "@/lib/provisioning/runs/retry-run";
import { problemOf, useSlipwayWithFakeEngine } from "../support/slipway";

const slipway = useSlipwayWithFakeEngine();
let team, ready, draft;

beforeAll(async () => {
  team = await slipway.newTeam();
  ready = await team.deploy("elastigroup-gcp", "ready");
  draft = await team.plan("elastigroup-gcp", "draft");
});

const edit = async (changes) =>
  planDeployment(team.ctx, { ...(await team.editRequest(ready.id)), ...changes });

test.each([
  ["hasResources", () => removeDeployment(team.ctx, ready.id)],
  ["typeName", () => forgetDeployment(team.ctx, { deploymentId: ready.id, typedName: "draft" })],
  ["placementFixed", () => edit({ name: "other" })],
  ["wrongCloud", async () => edit({ accountId: (await team.account("alibaba")).id })],
  [
    "nothingToDestroy",
    () => planDestroy(team.ctx, { deploymentId: draft.deployment.id, keepStorage: false }),
  ],
  ["nothingToRecover", () => recoverDeployment(team.ctx, ready.id)],
  ["nothingToRetry", () => retryRun(team.ctx, ready.lastRun.id)],
  ["runFinished", () => cancelRun(team.ctx, ready.lastRun.id)],
  ["noApprovalNeeded", () => reviewRun(team.ctx, { runId: draft.id, kind: "request" })],
  ["notExportable", () => exportDeployment(team.ctx, draft.deployment.id)],
  ["notReady", () => requestDriftCheck(team.ctx, draft.deployment.id)],
  ["nothingToAccept", () => settleDrift(team.ctx, { deploymentId: ready.id, way: "accept" })],
])("%s refuses, and changes nothing", async (code, attempt) => {
  const problem = await problemOf(attempt());
  expect(problem.issues?.[0].code ?? problem.code).toBe(code);
  expect(await team.deployment(ready.id)).toEqual(ready);
});
