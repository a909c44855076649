import { expect, test } from "vitest";
import * as api from "@/lib/entry/api/operations";
import { billLines } from "@/lib/monitoring/tables";
import { dayOf } from "@/lib/platform/calendar";
import { useSlipwayWithFakeEngine } from "../support/slipway";

const slipway = useSlipwayWithFakeEngine();
const rate = { currency: "USD", into: "CNY", since: "2026-01-01", rate: 8 };

test("a rate counts in both directions, and a budget names what it has none for", async () => {
  const team = await slipway.newTeam();
  const day = dayOf(new Date());
  const line = { teamId: team.actor.teamId, accountId: (await team.account()).id, day, sandbox: true };
  await team.ctx.db.insert(billLines).values(
    Object.entries({ CNY: "800", USD: "10", EUR: "5" }).map(([currency, amount]) => ({
      ...{
        ...line,
        currency,
        amount,
        resourceId: currency,
        product: "ecs",
        name: "",
        oneOff: true,
        tags: {},
      },
    })),
  );
  await api.saveExchangeRate(team.ctx, rate);
  await api.saveBudget(team.ctx, { currency: "USD", sandbox: true, converted: true, amount: 1000 });
  expect(await api.listBudgets(team.ctx)).toMatchObject([
    { outlook: { spent: "110.00" }, withoutRate: ["EUR"] },
  ]);
});

test("the list compares prices in one currency, and an unknown price is below no limit", async () => {
  const team = await slipway.newTeam();
  const priced = (currency, monthly) => {
    const amounts = { currency, monthly, hourly: "0", upfront: "0" };
    return { lines: [{ label: "nodes", amounts }], totals: [amounts] };
  };
  const partial = priced("CNY", "10");
  for (const [name, price] of Object.entries({
    dollars: priced("USD", "375"),
    yuan: priced("CNY", "467"),
    cheap: priced("CNY", "300"),
    euros: priced("EUR", "1"),
    unknown: { lines: [{ label: "nodes" }], totals: [] },
    partial: { ...partial, lines: [...partial.lines, { label: "nodes" }] },
  }))
    await team.setRow((await team.deploy("elastigroup-gcp", name)).id, { price });
  const names = async (request) =>
    (await api.listDeployments(team.ctx, { sort: "cost", descending: true, ...request })).data.map(
      ({ name }) => name,
    );

  expect(await names({})).toEqual(["yuan", "cheap", "partial", "euros", "dollars", "unknown"]);
  expect(await names({ maxCost: 400 })).toEqual(["cheap", "euros", "dollars"]);
  await api.saveExchangeRate(team.ctx, rate);
  expect(await names({})).toEqual(["dollars", "yuan", "cheap", "partial", "euros", "unknown"]);
  expect(await names({ maxCost: 400 })).toEqual(["cheap"]);
  expect(await names({ minCost: 50, costCurrency: "usd" })).toEqual(["dollars", "yuan"]);
});
