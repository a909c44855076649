import { addMinutes } from "date-fns";
import { expect, onTestFinished, test, vi } from "vitest";
import { loadBlueprint } from "@/lib/blueprints/registry";
import * as api from "@/lib/entry/api/operations";
import { collect } from "@/lib/entry/worker/worker";
import { reviewBudgets } from "@/lib/monitoring/budgets/budget-alerts";
import { followAdvisorIn } from "@/lib/workloads/execution/follow-advisor";
import { useClock } from "./support/clock";
import { LIVES } from "./support/lives";
import { actionsOf, problemOf, useSlipwayWithSandboxEngine } from "./support/slipway";

const setNow = useClock("2027-03-01T00:00Z");
const slipway = useSlipwayWithSandboxEngine();
const [TYPE, OTHER] = ["ecs.c7.2xlarge", "ecs.g7.2xlarge"];

async function fleet(blueprintId, values) {
  const team = await slipway.newTeam();
  const cloud = blueprintId === "ack-node-pool" ? "alibaba" : "spot";
  const where = cloud === "alibaba" && { clusterId: (await team.options("ackClusters"))[0].value };
  const { id, account } = await team.deploy(blueprintId, "render", { ...where, ...values });
  const tenant = await team.tenant(cloud);
  const view = () => api.getFollowing(team.ctx, id);
  /** Collects after this many minutes, and waits for any move that is made. */
  async function after(minutes) {
    setNow(addMinutes(new Date(), minutes));
    await collect(slipway.services, account.id);
    const [move] = (await view()).moves;
    return move && team.settled({ runId: move.id });
  }
  const follow = (bounds, by = team) => api.startFollowing(by.ctx, { deploymentId: id, ...bounds });
  const shock = (type, kind) => team.ctx.clouds.sandbox.shock({ accessKeyId: tenant.id }, type, kind);
  async function billings() {
    await team.collect(cloud);
    const { spot, running } = await api.getFleet(team.ctx, { deploymentId: id });
    return { spot, onDemand: running - spot };
  }
  await after(0);
  return { team, id, view, after, follow, shock, billings };
}

const pool = (values) =>
  fleet("ack-node-pool", {
    ...{ keyName: "lab-key", desiredSize: 8, instanceTypes: [TYPE], spotStrategy: "SpotAsPriceGo" },
    ...{ multiAzPolicy: "COST_OPTIMIZED", onDemandBaseCapacity: 4, compensateWithOnDemand: true },
    ...values,
  });

test("one approval covers each move, which is a run with its reason, and the surplus on demand is rolled", async () => {
  const { team, id, view, after, follow, billings } = await pool();
  const { spec } = await team.deployment(id);
  async function planFile(changes) {
    const file = { blueprint: "ack-node-pool", name: "render", spec: { ...spec, ...changes } };
    return team.settled(await api.planFromFile(team.ctx, { text: JSON.stringify(file) }));
  }
  await api.savePolicy(team.ctx, { everyRun: true });
  const { requestId } = await follow({ instanceTypes: `${TYPE}， ${OTHER}`, requestApproval: true });
  expect([await after(5), (await view()).following]).toEqual([undefined, null]);
  await api.reviewAction((await team.join("admin")).ctx, {
    deploymentId: id,
    requestId,
    decision: "approve",
  });

  // Nothing is given up for a lower price until the markets have been watched for two days.
  await after(5);
  await after(5);
  await after(40 * 60);
  expect((await team.deployment(id)).spec.onDemandBaseCapacity).toBe(4);
  await after(5);
  const move = await after(9 * 60);
  expect(move).toMatchObject({
    ...{ trigger: "advisor", status: "succeeded" },
    reason: { code: "advisorMove", params: { reason: "cheaper", base: 0 } },
  });
  expect((await team.deployment(id)).spec).toMatchObject({ desiredSize: 8, onDemandBaseCapacity: 0 });
  expect(await billings()).toEqual({ spot: 4, onDemand: 4 });
  await after(5);
  expect(await team.taskUntil(id)).toMatchObject({ failure: null });
  expect(await billings()).toEqual({ spot: 8, onDemand: 0 });
  expect((await after(60)).id).toBe(move.id);

  // A file undoes no move, also after it has changed a field that the advisor then moves again.
  expect(actionsOf(await planFile())).toEqual({});
  await api.savePolicy(team.ctx, {});
  expect((await team.succeed(await planFile({ onDemandBaseCapacity: 3 }))).spec.onDemandBaseCapacity).toBe(3);
  expect((await after(7 * 60)).reason.params.base).toBe(0);
  expect(actionsOf(await planFile({ onDemandBaseCapacity: 3 }))).toEqual({});
  expect(actionsOf(await planFile())).toEqual({ "node-pool": "update" });
});

test("a fleet that has overdrawn its tolerance moves to safety, as far as the approved price goes", async () => {
  const { team, id, view, after, follow, shock } = await pool({ onDemandBaseCapacity: 1 });
  await follow({});
  const { limit } = (await view()).following;
  const maxMonthly = Math.round(limit.amount * 0.8);
  await follow({ tolerance: "0,1 %", maxMonthly });
  await after(5);
  await shock(TYPE, "soldOut");
  await after(5);
  await after(70);
  const move = await after(6 * 60);
  expect(move).toMatchObject({ status: "succeeded", reason: { params: { reason: "safer" } } });
  expect(move.reason.params.balance).toBeLessThan(0);
  const { spec, price } = await team.deployment(id);
  expect(spec.onDemandBaseCapacity).toBeGreaterThan(1);
  expect(spec.instanceTypes).toEqual([TYPE]);
  expect(Number(price.totals[0].monthly)).toBeLessThanOrEqual(maxMonthly);
});

test("bounds that cannot be kept are refused, and the advisor stops for a person's change beyond them", async () => {
  const { team, id, view, after, follow } = await pool();
  for (const [bounds, path, code] of [
    [{ instanceTypes: OTHER }, "instanceTypes", "lacksOwn"],
    [{ instanceTypes: [TYPE, "ecs.none"] }, "instanceTypes", "notOffered"],
    [{ zones: "cn-beijing-a" }, "zones", "notOffered"],
    [{ maxMonthly: 1 }, "maxMonthly", "belowCheapest"],
  ])
    expect(await problemOf(follow(bounds))).toMatchObject({ issues: [{ path, code }] });

  await follow({});
  const open = await team.planEdit(id, { instanceTypes: [OTHER] });
  expect(await after(5)).toBeUndefined();
  await team.succeed(open);
  expect([await after(5), await after(7 * 60)]).toEqual([undefined, undefined]);
  expect([
    (await view()).following.problem.code,
    (await team.notices()).filter((kind) => kind === "advisorStuck"),
  ]).toEqual(["beyondBounds", ["advisorStuck"]]);
  await api.stopFollowing(team.ctx, id);
  expect([await after(7 * 60), (await view()).following]).toEqual([undefined, null]);
});

test("no move is made for bounds that were changed while the advisor decided", async () => {
  const { team, view, after, follow } = await pool();
  await follow({});
  await after(5);
  await after(5);
  setNow(addMinutes(new Date(), 49 * 60));
  await team.collect();
  const { clouds } = slipway.services;
  const now = clouds.now;
  // The advisor asks for the time once it has read the bounds.
  const meanwhile = vi.spyOn(clouds, "now").mockImplementationOnce(async (access) => {
    await follow({ tolerance: 2 });
    return now(access);
  });
  onTestFinished(() => meanwhile.mockRestore());
  await followAdvisorIn(slipway.services, (await team.account()).id);
  expect(await view()).toMatchObject({ moves: [], following: { tolerance: 2 } });
  expect(await after(5)).toMatchObject({ status: "succeeded" });
});

test("an Elastigroup follows by its own history", async () => {
  const { after, follow } = await fleet("elastigroup-aws", {
    ...LIVES["elastigroup-aws"].values,
    desiredCapacity: 8,
    spotPercentage: 50,
  });
  await follow({});
  expect(await after(60)).toBeUndefined();
  await after(5);
  const move = await after(48 * 60);
  expect(move).toMatchObject({ status: "succeeded", reason: { params: { reason: "cheaper" } } });
});

test("a member cannot have the advisor break a template's lock", async () => {
  const { team, id, follow } = await pool();
  const member = await team.join("member");
  const open = Object.keys((await loadBlueprint("ack-node-pool")).fields);
  const lock = { template: "Base", open, limits: [] };
  await team.setRow(id, {
    ownerId: member.actor.userId,
    lock: { ...lock, limits: [{ path: "onDemandBaseCapacity", min: 2 }] },
  });
  expect((await problemOf(follow({}, member))).issues).toMatchObject([{ path: "onDemandBaseCapacity" }]);
  await team.setRow(id, { lock });
  expect(await follow({}, member)).toEqual({});
});

test("the advisor stops once the token that turned it on is revoked", async () => {
  const { team, view, after, follow } = await pool();
  const token = await team.teamToken("operator");
  await follow({}, token);
  await after(5);
  await after(5);
  expect((await view()).following.problem).toBeUndefined();
  await api.revokeTeamToken(team.ctx, token.id);
  await after(7 * 60);
  expect((await view()).following.problem.code).toBe("followerGone");
});

test("a forecast's alert stays open between an apply and the collection after it", async () => {
  const { team, id, after } = await pool({ onDemandBaseCapacity: 8 });
  const forecasts = async () =>
    (await api.listAlerts(team.ctx, {})).data
      .filter(({ kind }) => kind === "budgetForecast")
      .map(({ id }) => id);
  const { price } = await team.deployment(id);
  await api.saveBudget(team.ctx, {
    deploymentId: id,
    currency: "CNY",
    amount: Math.round(price.totals[0].monthly * 0.6),
  });
  const open = await forecasts();
  expect(open).toHaveLength(1);
  await team.succeed(await team.planEdit(id, { onDemandBaseCapacity: 0 }));
  await reviewBudgets(team.ctx, team.actor.teamId);
  expect(await forecasts()).toEqual(open);
  await after(5);
  expect(await forecasts()).toEqual(open);
});
