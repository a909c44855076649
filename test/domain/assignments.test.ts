import { expect, test } from "vitest";
import * as api from "@/lib/entry/api/operations";
import { dayOf, shiftDay } from "@/lib/platform/calendar";
import { problemOf, useSlipwayWithFakeEngine } from "../support/slipway";

const slipway = useSlipwayWithFakeEngine();
const day = (offset) => shiftDay(dayOf(new Date()), offset);

async function lab() {
  const team = await slipway.newTeam();
  const { id: accountId } = await team.account();
  const ids = {};
  for (const name of ["A", "B"]) ids[name] = (await api.saveCostCentre(team.ctx, { name })).id;
  return {
    team,
    ids,
    assign: (offset, percents, more) =>
      api.assignSpend(team.ctx, {
        accountId,
        since: day(offset),
        shares: Object.entries(percents).map(([name, percent]) => ({ costCentreId: ids[name], percent })),
        ...more,
      }),
    periods: async () =>
      (await api.listAssignments(team.ctx, { subject: accountId })).map(({ since, until, shares }) => [
        since,
        until,
        shares.map(({ name, percent }) => `${name} ${percent}`).join(),
      ]),
  };
}

test("an assignment from an earlier day ends where a later one starts, unless it is to replace those", async () => {
  const { assign, periods } = await lab();
  await assign(-10, { A: 100 });
  await assign(-5, { A: 30, B: 60 });
  await assign(-2, {});
  expect(await assign(-20, { B: 100 })).toEqual({ until: day(-10) });
  await assign(-3, { A: 50 });
  expect(await periods()).toEqual([
    [day(-20), day(-10), "B 100"],
    [day(-10), day(-5), "A 100"],
    [day(-5), day(-3), "B 60,A 30"],
    [day(-3), day(-2), "A 50"],
  ]);
  expect(await assign(-7, { B: 100 }, { replaceLater: true })).toEqual({ until: null });
  expect((await periods()).slice(1)).toEqual([
    [day(-10), day(-7), "A 100"],
    [day(-7), null, "B 100"],
  ]);
});

test("a closed cost centre keeps the share that it has, and gets no more", async () => {
  const { team, ids, assign, periods } = await lab();
  await assign(-10, { A: 40, B: 30 });
  await api.saveCostCentre(team.ctx, { id: ids.A, name: "A", closed: true });
  await assign(-1, { A: 40, B: 60 });
  expect((await periods()).at(-1)).toEqual([day(-1), null, "B 60,A 40"]);
  for (const [offset, percent] of [
    [0, 41],
    [-20, 40],
  ])
    expect((await problemOf(assign(offset, { A: percent }))).issues).toMatchObject([
      { path: "shares.0.percent", code: "costCentreClosed" },
    ]);
});
