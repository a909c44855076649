import { subHours } from "date-fns";
import { eq } from "drizzle-orm";
import { range } from "es-toolkit";
import { expect, test } from "vitest";
import { hasUnknownLines } from "@/lib/blueprints/price";
import { BLUEPRINT_IDS, loadBlueprint } from "@/lib/blueprints/registry";
import { teamAccount } from "@/lib/identity/accounts/access";
import { listBudgets, saveBudget } from "@/lib/monitoring/budgets/budgets";
import { getCosts } from "@/lib/monitoring/costs/get-costs";
import { getShowback } from "@/lib/monitoring/costs/get-showback";
import { getOverview } from "@/lib/monitoring/costs/overview";
import { saveExchangeRate } from "@/lib/monitoring/prices/exchange-rates";
import { learnPrices } from "@/lib/monitoring/prices/learn-prices";
import {
  clearPriceSheet,
  listPrices,
  replacePriceSheet,
  setPrice,
} from "@/lib/monitoring/prices/price-sheet";
import { getAdvice } from "@/lib/monitoring/spot/get-advice";
import { billLines, dailyUsage, fleets, nodes } from "@/lib/monitoring/tables";
import { dayOf, monthOf, shiftDay, startOf } from "@/lib/platform/calendar";
import { total } from "@/lib/platform/money";
import { assess } from "@/lib/provisioning/deployments/assess";
import { deployments } from "@/lib/provisioning/tables";
import { initialValues } from "@/lib/spec/read";
import { useSlipwayWithFakeEngine } from "../support/slipway";

const slipway = useSlipwayWithFakeEngine();
const today = dayOf(new Date());
const billFor = (team, accountId, more) => ({
  teamId: team.actor.teamId,
  accountId,
  day: today,
  resourceId: "r",
  product: "ecs",
  oneOff: false,
  name: "",
  currency: "USD",
  sandbox: true,
  tags: {},
  ...more,
});

test("no preset has an unknown price in the Sandbox", async () => {
  const team = await slipway.newTeam();
  const [{ value: clusterId }] = await team.options("ackClusters");
  const unknown = [];
  for (const id of BLUEPRINT_IDS)
    for (const [name, preset] of Object.entries((await loadBlueprint(id)).presets)) {
      const place = await team.proposal(id);
      const spec = {
        ...initialValues((await loadBlueprint(id)).fields),
        ...preset,
        ...(id === "ack-node-pool" && { clusterId }),
      };
      if (hasUnknownLines((await assess(team.ctx, { ...place, spec })).price)) unknown.push(`${id} ${name}`);
    }
  expect(unknown).toEqual([]);
});

test("a file with only a header leaves the sheet as it is, and clearing it is an action of its own", async () => {
  const team = await slipway.newTeam();
  const accountId = (await team.account("spot")).id;
  await replacePriceSheet(team.ctx, { accountId, csv: "item,price,currency\nm7i.large,$0.19,USD" });
  await expect(
    replacePriceSheet(team.ctx, { accountId, csv: "item,price,currency\n,,\n" }),
  ).rejects.toMatchObject({
    problem: { issues: [{ code: "noPrices" }] },
  });
  expect(await listPrices(team.ctx, accountId)).toMatchObject([{ item: "m7i.large", source: "sheet" }]);
  await clearPriceSheet(team.ctx, accountId);
  expect(await listPrices(team.ctx, accountId)).toEqual([]);
});

test("a sheet comes before an estimate and after a quote", async () => {
  const team = await slipway.newTeam();
  const line = async (spotStrategy) =>
    (await assess(team.ctx, await team.proposal("volcengine-ecs", { spotStrategy }))).price.lines[0];
  expect((await line("NoSpot")).source).toBe("estimate");
  await replacePriceSheet(team.ctx, {
    accountId: (await team.account("volcengine")).id,
    csv: "item,billing,price,currency\necs.g3i.xlarge,,2,CNY\necs.g3i.xlarge,spot,9,CNY",
  });
  expect(await line("NoSpot")).toMatchObject({ source: "sheet", amounts: { hourly: "2" } });
  expect((await line("SpotAsPriceGo")).source).toBeUndefined();
});

test("a group's price is unknown until it is given, then follows its bills, and its own losses advise it", async () => {
  const team = await slipway.newTeam();
  const { db } = team.ctx;
  const types = ["rare-1", "rare-2"];
  const {
    id: deploymentId,
    price,
    account,
  } = await team.deploy("elastigroup-gcp", "render", {
    instanceTypesPreemptibles: types,
    instanceTypesOndemand: "rare-1",
    desiredCapacity: 2,
  });
  expect(hasUnknownLines(price)).toBe(true);
  await setPrice(team.ctx, {
    accountId: account.id,
    item: "rare-1",
    billing: "spot",
    price: "0,5",
    currency: "USD",
  });
  expect((await team.deployment(deploymentId)).price.lines).toMatchObject([
    { source: "sheet", amounts: { hourly: "1" } },
  ]);

  // One node on demand at 0.4 an hour, and two on spot at 0.1.
  const day = shiftDay(today, -3);
  const node = (id, instanceType, billing, more) => ({
    deploymentId,
    id,
    name: id,
    instanceType,
    zone: "a",
    billing,
    service: false,
    fallback: false,
    startedAt: startOf(day),
    ...more,
  });
  await db
    .insert(nodes)
    .values([node("1", "rare-1", "onDemand"), node("2", "rare-1", "spot"), node("3", "rare-2", "spot")]);
  await db.insert(dailyUsage).values({
    teamId: team.actor.teamId,
    deploymentId,
    day,
    sandbox: true,
    estimate: "0",
    saved: "0",
    hours: 24,
  });
  await db
    .insert(billLines)
    .values(billFor(team, account.id, { day, deploymentId, amount: "14.4", saved: "14.4" }));
  await learnPrices(db, await teamAccount(db, team.actor.teamId, account.id), new Date(), []);
  const priced = await assess(
    team.ctx,
    await team.editRequest(deploymentId, { shareBy: "count", ondemandCount: 1 }),
  );
  expect(priced.price.lines).toMatchObject([
    { source: "bill", amounts: { hourly: "0.1" } },
    { source: "bill", amounts: { hourly: "0.4" } },
  ]);

  await setPrice(team.ctx, { accountId: account.id, item: "rare-2", price: 0.4, currency: "USD" });
  await db.insert(nodes).values(
    range(20).map((hour) =>
      node(`lost-${hour}`, "rare-2", "spot", {
        ending: "lost",
        goneAt: subHours(new Date(), 3 * hour + 2),
      }),
    ),
  );
  await db.insert(fleets).values({
    deploymentId,
    teamId: team.actor.teamId,
    at: new Date(),
    wanted: 2,
    running: 2,
    spot: 2,
    fallbacks: 0,
    idle: 0,
    unpriced: 0,
    sandbox: true,
    limits: {},
    tags: {},
    activity: [],
  });
  const { rows, change } = await getAdvice(team.ctx, { deploymentId, tolerance: 0.01 });
  expect(rows.map(({ name }) => name)).toEqual(["advised", "own", "onDemand"]);
  expect(change.spec).toMatchObject({ shareBy: "count", fallbackToOndemand: true });
  expect(rows[0].missingNodeHours).toBeLessThan(rows[1].missingNodeHours);
});

test("a total across currencies is the same in the overview, costs, showback and a budget, for a fleet that is summed in parts", async () => {
  const team = await slipway.newTeam();
  const { db } = team.ctx;
  const first = await team.deploy("elastigroup-gcp", "render");
  const [row] = await db.select().from(deployments).where(eq(deployments.id, first.id));
  const copies = range(300).map((index) => ({ ...row, id: crypto.randomUUID(), name: `copy-${index}` }));
  await db.insert(deployments).values(copies);
  const from = `${monthOf(today)}-01`;
  await db
    .insert(billLines)
    .values([
      ...copies.map(({ id }) =>
        billFor(team, row.accountId, { deploymentId: id, resourceId: id, amount: "0.0133" }),
      ),
      billFor(team, row.accountId, { currency: "CNY", amount: "10.005", day: from }),
      billFor(team, row.accountId, { currency: "JPY", amount: "99" }),
      billFor(team, row.accountId, { amount: "100", day: shiftDay(from, -1) }),
    ]);
  const rate = (since, value) =>
    saveExchangeRate(team.ctx, { currency: "usd", into: "CNY", since, rate: value });
  await rate(shiftDay(from, -1), 7);
  await rate(from, "7,25");
  const purse = { currency: "CNY", sandbox: true, converted: true };
  await saveBudget(team.ctx, { ...purse, amount: 1000 });

  const costs = await getCosts(team.ctx, { from, to: today, purse, by: "owner" });
  const expected = "38.9325";
  expect([
    costs.billed,
    total(costs.days.flatMap(({ parts }) => parts)),
    (await getOverview(team.ctx)).totals[0].billed,
    (await listBudgets(team.ctx))[0].outlook.billed,
    total((await getShowback(team.ctx, { month: monthOf(today), purse })).rows.map(({ billed }) => billed)),
  ]).toEqual(Array(5).fill(expected));
  expect((await getCosts(team.ctx, { from: shiftDay(from, -1), to: today, purse })).billed).toBe("738.9325");
  expect(
    (await getCosts(team.ctx, { from, to: today, purse: { currency: "USD", sandbox: true } })).billed,
  ).toBe("3.99");
  const { budgets } = await assess(team.ctx, await team.proposal("elastigroup-gcp"));
  expect(Number(budgets[0].needed)).toBeGreaterThan(0);
});
