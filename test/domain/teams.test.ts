import { eq } from "drizzle-orm";
import { beforeAll, expect, test } from "vitest";
import { listAccounts } from "@/lib/identity/accounts/list-accounts";
import { auditEntries } from "@/lib/identity/tables";
import { getDeployment } from "@/lib/provisioning/deployments/get-deployment";
import { listDeployments } from "@/lib/provisioning/deployments/list-deployments";
import { problemOf, useSlipwayWithFakeEngine } from "../support/slipway";

const slipway = useSlipwayWithFakeEngine();
let owner, other, id, where;

beforeAll(async () => {
  [owner, other] = [await slipway.newTeam(), await slipway.newTeam()];
  const deployment = await owner.deploy("ehpc-cluster", "lab", {
    loginMethod: "password",
    password: "Planted-Secret-1",
  });
  id = deployment.id;
  where = { accountId: deployment.account.id };
});

test("a role that is not known is allowed nothing", async () => {
  expect((await problemOf(getDeployment(owner.as("guest"), id))).code).toBe("forbidden");
});

test("lists hold only the team's own, and a search is plain text", async () => {
  expect((await listDeployments(other.ctx, {})).data).toEqual([]);
  expect((await listAccounts(other.ctx)).map((account) => account.id)).not.toContain(where.accountId);
  expect((await listDeployments(owner.ctx, { search: " ＬＡＢ" })).data).toHaveLength(1);
  expect((await listDeployments(owner.ctx, { search: "l%" })).data).toEqual([]);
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
