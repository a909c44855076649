import { expect, test } from "vitest";
import * as api from "@/lib/entry/api/operations";
import { budgets, exchangeRates } from "@/lib/monitoring/tables";
import { dayOf } from "@/lib/platform/calendar";
import { problemOf, useSlipwayWithFakeEngine } from "../support/slipway";

const slipway = useSlipwayWithFakeEngine();
const today = dayOf(new Date());
const budget = { currency: "CNY", sandbox: true, amount: "100", warnAtPercent: 80 };
const deploymentId = crypto.randomUUID();

const REQUESTS = [
  ["getShowback", "month", (day) => ({ month: day.slice(0, 7) })],
  ["getCosts", "from", (day) => ({ from: day, to: day })],
  ["getCosts", "to", (day) => ({ from: today, to: day })],
  ["getUsage", "from", (day) => ({ deploymentId, from: day })],
  ["getUsage", "to", (day) => ({ deploymentId, to: day })],
  ["saveBudget", "firstDay", (day) => ({ ...budget, firstDay: day, lastDay: today })],
  ["saveBudget", "lastDay", (day) => ({ ...budget, firstDay: today, lastDay: day })],
  ["saveExchangeRate", "since", (day) => ({ currency: "USD", into: "CNY", rate: 7, since: day })],
  ["assignSpend", "since", (day) => ({ deploymentId, shares: [], since: day })],
  ["listAudit", "from", (day) => ({ from: `${day}T00:00:00Z` })],
  ["listAudit", "to", (day) => ({ to: `${day}T23:59:59-12:00` })],
  ["planDeployment", "until", (day) => ({ until: `${day}T00:00:00Z` })],
];

test.for(REQUESTS)("%s refuses a far date at %s", async ([name, path, requestFor]) => {
  const { ctx } = await slipway.newTeam();
  for (const day of ["9999-12-31", "0000-01-01", "0027-01-01", "1899-11-01", "1999-12-31", "2100-01-01"]) {
    const { issues } = await problemOf(api[name](ctx, requestFor(day)));
    expect(issues.filter((issue) => issue.path === path)).toEqual([
      { path, code: "yearRange", params: { first: "2000", last: "2099" } },
    ]);
  }
});

test("a malformed day is refused at its field", async () => {
  const { ctx } = await slipway.newTeam();
  const issuesOf = async (promise) => (await problemOf(promise)).issues.map(({ path, code }) => [path, code]);
  for (const day of ["2026-02-30", "2026-13-01", "today", "+020260-01-01"]) {
    expect(await issuesOf(api.getCosts(ctx, { from: day, to: today }))).toEqual([["from", "malformed"]]);
    expect(await issuesOf(api.saveBudget(ctx, { ...budget, firstDay: day, lastDay: today }))).toEqual([
      ["firstDay", "malformed"],
    ]);
  }
});

test("the first and the last month can be read", async () => {
  const { ctx } = await slipway.newTeam();
  for (const month of ["2000-01", "2099-12"]) {
    expect((await api.getShowback(ctx, { month })).rows).toEqual([]);
    expect(Number((await api.getCosts(ctx, { from: `${month}-01`, to: `${month}-31` })).billed)).toBe(0);
  }
});

test("budgets and rates that were stored with far dates still open, and can be removed", async () => {
  const team = await slipway.newTeam();
  const { ctx, actor } = team;
  const periods = [
    ["0001-01-01", "0001-12-31"],
    ["0027-01-01", "9999-12-31"],
    ["1899-11-01", today],
    ["9999-01-01", "9999-12-31"],
  ];
  const { teamId } = actor;
  await ctx.db
    .insert(budgets)
    .values(periods.map(([firstDay, lastDay]) => ({ ...budget, teamId, firstDay, lastDay })));
  await ctx.db
    .insert(exchangeRates)
    .values({ teamId, currency: "USD", into: "CNY", rate: "7", since: "0027-01-01" });
  await team.deploy("ehpc-cluster-v2", "lab", { keyPairName: "lab-key" });

  const listed = await api.listBudgets(ctx);
  expect(listed.map(({ firstDay, lastDay }) => [firstDay, lastDay]).sort()).toEqual(periods);
  expect(await api.listExchangeRates(ctx)).toMatchObject([{ since: "0027-01-01" }]);
  for (const { id } of listed) await api.removeBudget(ctx, id);
  expect(await api.listBudgets(ctx)).toEqual([]);
});
