import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { getOverview } from "@/lib/entry/api/operations";
import { refreshReports } from "@/lib/monitoring/collection/refresh-reports";
import { getDeploymentSpend } from "@/lib/monitoring/costs/deployment-spend";
import { billLines, dailyUsage } from "@/lib/monitoring/tables";
import { useClock } from "../support/clock";
import { useSlipwayWithFakeEngine } from "../support/slipway";

// It is already 5 March in the billing calendar.
useClock("2030-03-04T17:00:00Z");
const slipway = useSlipwayWithFakeEngine();

test("a deployment's spend is split by month and currency, and only settled days are held against the estimate", async () => {
  const team = await slipway.newTeam();
  const { id: deploymentId, account } = await team.deploy("shared-storage", "lab");
  const own = { teamId: team.actor.teamId, deploymentId, sandbox: true };
  expect(await getDeploymentSpend(team.ctx, deploymentId)).toEqual([]);

  const bills = [
    ["2030-01-31", "CNY", "1000"],
    ["2030-02-01", "CNY", "0.1"],
    ["2030-02-28", "CNY", "10.2"],
    ["2030-03-01", "CNY", "4"],
    ["2030-03-01", "CNY", "8"],
    ["2030-03-04", "CNY", "5"],
    ["2030-03-01", "USD", "7"],
  ];
  await team.ctx.db.insert(billLines).values(
    bills.map(([day, currency, amount], index) => ({
      ...{ ...own, day, currency, amount, accountId: account.id, resourceId: `i-${index}` },
      ...{ product: "ecs", oneOff: false, name: "", tags: {} },
    })),
  );
  await team.ctx.db.insert(dailyUsage).values(
    ["2030-02-01", "2030-02-28", "2030-03-01", "2030-03-02", "2030-03-04"].map((day) => ({
      ...own,
      day,
      currency: "CNY",
      estimate: "10",
      saved: "0",
      hours: 24,
    })),
  );
  expect(await getDeploymentSpend(team.ctx, deploymentId)).toEqual([
    {
      currency: "CNY",
      thisMonth: "17",
      lastMonth: "10.3",
      accuracy: { days: 2, estimated: "20", billed: "22.2" },
    },
    { currency: "USD", thisMonth: "7", lastMonth: "0", accuracy: null },
  ]);
});

test("the forecast follows a change at once, except in a large team, where it waits for the next collection", async () => {
  const team = await slipway.newTeam();
  const { db } = team.ctx;
  const { id, account } = await team.deploy("ehpc-cluster", "first", { keyPairName: "lab-key" });
  await db.insert(billLines).values({
    ...{
      teamId: team.actor.teamId,
      accountId: account.id,
      sandbox: true,
      day: "2030-03-01",
      currency: "CNY",
    },
    ...{ amount: "1", resourceId: "i-1", product: "ecs", oneOff: false, name: "", tags: {} },
  });
  const forecast = async () => Number((await getOverview(team.ctx)).purses[0].forecast);
  await refreshReports(db, team.actor.teamId);
  const ofOne = await forecast();
  await team.deploy("ehpc-cluster", "second", { keyPairName: "lab-key" });
  expect(await forecast()).toBeGreaterThan(1.9 * ofOne);

  await db.execute(sql`insert into deployments
    select (jsonb_populate_record(d, jsonb_build_object('id', gen_random_uuid(), 'name', 'copy-' || n))).*
    from deployments d, generate_series(1, 198) n where id = ${id}`);
  expect(await forecast()).toBe(ofOne);
  await refreshReports(db, team.actor.teamId);
  expect(await forecast()).toBeGreaterThan(190 * ofOne);
});
