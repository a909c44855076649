import { eq } from "drizzle-orm";
import { beforeAll, expect, test } from "vitest";
import { accessTo, teamAccount } from "@/lib/accounts/access";
import { listAccounts } from "@/lib/accounts/list-accounts";
import { removeAccount } from "@/lib/accounts/remove-account";
import { setSandboxFault } from "@/lib/accounts/sandbox-account";
import { addAccount, replaceAccountKey } from "@/lib/accounts/save-account";
import { listOptions, quoteInstanceTypes } from "@/lib/catalog/catalog";
import { auditEntries } from "@/lib/db/schema";
import { assess } from "@/lib/deployments/assess";
import { getConnectHints, getDeployment, getEditable } from "@/lib/deployments/get-deployment";
import { planDeployment } from "@/lib/deployments/plan-deployment";
import { planDestroy } from "@/lib/deployments/plan-destroy";
import { removeDeployment } from "@/lib/deployments/remove-deployment";
import { listDeployments } from "@/lib/deployments/summaries";
import { forgetDeployment } from "@/lib/deployments/forget-deployment";
import { issueKubeconfig } from "@/lib/deployments/kubeconfig";
import { planImport } from "@/lib/deployments/plan-import";
import { getStartingPoint } from "@/lib/deployments/starting-point";
import { exportDeployment } from "@/lib/export/export-deployment";
import { getImpact } from "@/lib/runs/impact";
import { saveTemplate } from "@/lib/templates/templates";
import { cancelRun } from "@/lib/runs/cancel-run";
import { confirmRun } from "@/lib/runs/confirm-run";
import { followRun } from "@/lib/runs/follow-run";
import { getRun } from "@/lib/runs/get-run";
import { retryRun } from "@/lib/runs/retry-run";
import { filesHolding } from "./support/planted";
import { problemOf, useSlipway } from "./support/slipway";

const slipway = useSlipway();
let owner, other, id, runId, edit, where;

beforeAll(async () => {
  [owner, other] = [await slipway.newTeam(), await slipway.newTeam()];
  const deployment = await owner.deploy("ehpc-cluster", "lab", {
    loginMethod: "password",
    password: "Planted-Secret-1",
  });
  [id, runId, edit] = [deployment.id, deployment.runs[0].id, await owner.editRequest(deployment.id)];
  where = { accountId: edit.accountId, region: edit.region };
});

const READS = {
  getDeployment: (ctx) => getDeployment(ctx, id),
  getEditable: (ctx) => getEditable(ctx, { id }),
  getConnectHints: (ctx) => getConnectHints(ctx, id),
  getImpact: (ctx) => getImpact(ctx, runId),
  getStartingPoint: (ctx) => getStartingPoint(ctx, { blueprintId: "ehpc-cluster", from: id }),
  getRun: (ctx) => getRun(ctx, runId),
  followRun: (ctx) => followRun(ctx, runId, 0, AbortSignal.abort()),
  listOptions: (ctx) => listOptions(ctx, { ...where, list: "zones" }),
  quoteInstanceTypes: (ctx) => quoteInstanceTypes(ctx, { ...where, machines: [], spot: false }),
};
const CHANGES = {
  assess: (ctx) => assess(ctx, edit),
  planEdit: (ctx) => planDeployment(ctx, edit),
  planNew: (ctx) => planDeployment(ctx, { ...edit, deploymentId: undefined }),
  planDestroy: (ctx) => planDestroy(ctx, { deploymentId: id, keepStorage: false }),
  removeDeployment: (ctx) => removeDeployment(ctx, id),
  planImport: (ctx) => planImport(ctx, { ...edit, resourceId: "ehpc-1" }),
  forgetDeployment: (ctx) => forgetDeployment(ctx, { deploymentId: id, typedName: "lab" }),
  exportDeployment: (ctx) => exportDeployment(ctx, id),
  issueKubeconfig: (ctx) => issueKubeconfig(ctx, { deploymentId: id, minutes: 60, privateAddress: false }),
  saveTemplate: (ctx) => saveTemplate(ctx, edit),
  confirmRun: (ctx) => confirmRun(ctx, { runId }),
  cancelRun: (ctx) => cancelRun(ctx, runId),
  retryRun: (ctx) => retryRun(ctx, runId),
  setSandboxFault: (ctx) => setSandboxFault(ctx, { ...where, fault: "slow" }),
};
const ADMIN_CHANGES = {
  replaceAccountKey: (ctx) => replaceAccountKey(ctx, { ...where, credentials: {} }),
  removeAccount: (ctx) => removeAccount(ctx, where.accountId),
};

test.each(Object.entries({ ...READS, ...CHANGES, ...ADMIN_CHANGES }))(
  "%s is hidden from another team, and denied to an unknown role",
  async (_name, call) => {
    expect((await problemOf(call(other.ctx))).code).toBe("notFound");
    expect((await problemOf(call(owner.as("guest")))).code).toBe("forbidden");
  },
);

test.each(Object.entries(READS))("%s is open to a viewer, and holds no secret", async (_name, call) => {
  expect(JSON.stringify(await call(owner.as("viewer")))).not.toContain("Planted");
});

test.each(Object.entries(CHANGES))("%s is denied to a viewer", async (_name, call) => {
  expect((await problemOf(call(owner.as("viewer")))).code).toBe("forbidden");
});

test.each(Object.entries({ ...ADMIN_CHANGES, addAccount: (ctx) => addAccount(ctx, {}) }))(
  "%s is denied to an operator",
  async (_name, call) => {
    expect((await problemOf(call(owner.as("operator")))).code).toBe("forbidden");
  },
);

test("lists hold only the team's own, and a search is plain text", async () => {
  expect((await listDeployments(other.ctx, {})).items).toEqual([]);
  expect((await listAccounts(other.ctx)).map((account) => account.id)).not.toContain(where.accountId);
  expect((await listDeployments(owner.ctx, { search: " ＬＡＢ" })).items).toHaveLength(1);
  expect((await listDeployments(owner.ctx, { search: "l%" })).items).toEqual([]);
});

test("each change is audited with who made it, and no secret", async () => {
  const entries = await owner.ctx.db
    .select()
    .from(auditEntries)
    .where(eq(auditEntries.teamId, owner.actor.teamId))
    .orderBy(auditEntries.id);
  const byAdmin = entries.filter(({ userId }) => userId === owner.actor.userId).map(({ action }) => action);
  expect([...new Set(byAdmin)]).toEqual([
    "team.create",
    "account.add",
    "deployment.create",
    "revision.create",
    "run.plan",
    "run.confirm",
  ]);
  expect(entries.at(-1)).toMatchObject({
    action: "run.finish",
    userId: null,
    details: { status: "succeeded" },
  });
  expect(JSON.stringify(entries)).not.toContain("Planted");
});

test("a run leaves neither the cloud key nor the password in the data folder", async () => {
  const account = await teamAccount(owner.ctx.db, owner.actor.teamId, where.accountId);
  expect(
    filesHolding(slipway.folder, accessTo(owner.ctx.vault, account).credentials.accessKeySecret),
  ).toEqual([]);
  expect(filesHolding(slipway.folder, "Planted-Secret-1")).toEqual([]);
});
