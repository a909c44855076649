import { subMinutes } from "date-fns";
import { expect, test } from "vitest";
import * as api from "@/lib/entry/api/operations";
import { acceptInvitation } from "@/lib/identity/auth/invitations";
import { runExpiries } from "@/lib/provisioning/lifecycle/expiry";
import { useSlipwayWithFakeEngine } from "../support/slipway";

const slipway = useSlipwayWithFakeEngine();

const trail = async ({ ctx }, filter) => (await api.listAudit(ctx, filter)).data;
const targets = async (team, action) => (await trail(team, { action })).map(({ target }) => target).reverse();

test("budgets, rates and the policy are named after what they are for", async () => {
  const team = await slipway.newTeam();
  const { ctx, actor } = team;
  const { id: deploymentId } = await team.deploy("shared-storage", "lab");
  await api.saveCostCentre(ctx, { name: "Grant 7" });
  const [{ id: costCentreId }] = await api.listCostCentres(ctx);
  for (const subject of [{}, { deploymentId }, { costCentreId }, { userId: actor.userId }])
    await api.saveBudget(ctx, { ...subject, currency: "CNY", amount: 1e6 });
  await api.removeBudget(ctx, (await api.listBudgets(ctx)).find((one) => one.deploymentId).id);
  await api.saveExchangeRate(ctx, { currency: "USD", into: "CNY", since: "2026-01-01", rate: 7 });
  await api.savePolicy(ctx, { everyRun: true });

  const email = `${actor.userId}@example.com`;
  expect(await targets(team, "budget")).toEqual(["Test team", "lab", "Grant 7", email, "lab", "USD → CNY"]);
  expect(await targets(team, "team.policy")).toEqual(["Test team"]);
});

test("accepting an invitation reads as that", async () => {
  const team = await slipway.newTeam();
  const { link } = await api.invite(team.ctx, { email: "new@example.com", role: "member" });
  const typed = { code: link.split("#code=")[1], name: "New", password: "a long test password" };
  await acceptInvitation(slipway.services, typed, {});
  expect((await trail(team, {}))[0]).toMatchObject({
    action: "invitation.accept",
    user: { email: "new@example.com" },
    target: "new@example.com",
    details: { role: "member" },
  });
});

test("Slipway's own steps say what set them off, and can be searched for", async () => {
  const team = await slipway.newTeam();
  const { id } = await team.deploy("shared-storage", "lab");
  const past = subMinutes(new Date(), 1);
  await team.setRow(id, { expiresAt: past, expiryDueAt: past });
  await runExpiries(slipway.services);
  await team.latestRun(id);
  const own = (await trail(team, { userId: "slipway" })).map(({ user, trigger, target }) => [
    user,
    trigger,
    target,
  ]);
  expect(own).toContainEqual([null, "expiry", "lab #2"]);
  expect(own.at(-1)).toEqual([null, null, "lab #1"]);
});
