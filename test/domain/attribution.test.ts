import { Decimal } from "decimal.js";
import { eq, sql } from "drizzle-orm";
import { range } from "es-toolkit";
import fc from "fast-check";
import { expect, test } from "vitest";
import { OWNER_TAG } from "@/lib/blueprints/tags";
import { parseBillTags } from "@/lib/clouds/alibaba/bills";
import { teamAccount } from "@/lib/identity/accounts/access";
import { attribute } from "@/lib/monitoring/collection/attribution";
import { storeBill } from "@/lib/monitoring/collection/collect-bills";
import { DIMENSIONS } from "@/lib/monitoring/costs/dimensions";
import { getCosts } from "@/lib/monitoring/costs/get-costs";
import { getShowback } from "@/lib/monitoring/costs/get-showback";
import { billLines } from "@/lib/monitoring/tables";
import { total } from "@/lib/platform/money";
import { createDeployment } from "@/lib/provisioning/deployments/create-deployment";
import { claimResources } from "@/lib/provisioning/store/claims";
import { updateDeployment } from "@/lib/provisioning/store/deployments";
import { useSlipwayWithFakeEngine } from "../support/slipway";

// No engine opens these stacks.
const STACK_KEY = { passphrase: "unused", encryptionSalt: "unused" };

const slipway = useSlipwayWithFakeEngine();
const DAYS = ["2026-03-01", "2026-03-02", "2026-03-03"];

async function setUp() {
  const team = await slipway.newTeam();
  const { ctx } = team;
  const account = await teamAccount(ctx.db, ctx.actor.teamId, (await team.account()).id);
  const add = (name) =>
    createDeployment(ctx, "ack-node-pool", { name, accountId: account.id, region: "cn-hangzhou" }, STACK_KEY);
  const store = (day, lines) => storeBill({ db: ctx.db, account, monitor: {}, at: new Date() }, day, lines);
  const costs = (more) => getCosts(ctx, { from: DAYS[0], to: DAYS.at(-1), ...more });
  return { team, ctx, account, add, store, costs };
}

const line = (resourceId, amount, tags = {}) => ({
  resourceId,
  amount,
  tags,
  name: "",
  product: "ecs",
  currency: "CNY",
  oneOff: false,
});

test("every breakdown adds up to the bill exactly, and storing a bill twice changes nothing", async () => {
  const { ctx, add, store, costs } = await setUp();
  const ids = await Promise.all(range(9).map((index) => add(`pool-${index}`)));
  for (const [index, id] of ids.entries()) await claimResources(ctx.db, id, [`i-${index}`, "i-shared"]);
  const stranger = await (await setUp()).add("elsewhere");
  const lines = fc.array(
    fc.record({
      resourceId: fc.constantFrom(...range(12).map((index) => `i-${index}`), "i-shared", ""),
      name: fc.constant(""),
      product: fc.constantFrom("ecs", "nas"),
      currency: fc.constantFrom("CNY", "CNY", "USD"),
      amount: fc.integer({ min: -1e6, max: 1e9 }).map((units) => new Decimal(units).div(1e6).toFixed()),
      oneOff: fc.boolean(),
      tags: fc.record(
        {
          project: fc.constantFrom("a", "", "'; --", "null"),
          [OWNER_TAG]: fc.constantFrom(ids[0], stranger, "junk"),
        },
        { requiredKeys: [], noNullPrototype: true },
      ),
    }),
    { maxLength: 40, size: "max" },
  );
  const stored = () =>
    ctx.db
      .select()
      .from(billLines)
      .where(eq(billLines.teamId, ctx.actor.teamId))
      .orderBy(sql`3, 4, 5, 6, 8`);

  await fc.assert(
    fc.asyncProperty(fc.tuple(lines, lines, lines), async (bills) => {
      for (const [index, day] of DAYS.entries()) await store(day, bills[index]);
      const once = await stored();
      await store(DAYS[1], bills[1]);
      expect(await stored()).toEqual(once);
      expect(once.map(({ deploymentId }) => deploymentId)).not.toContain(stranger);

      const purse = { currency: "CNY", sandbox: true };
      const billed = (some) =>
        total(some.filter(({ currency }) => currency === "CNY").map(({ amount }) => amount));
      for (const by of DIMENSIONS) {
        const { groups, others, days } = await costs({ by, tag: "project", purse });
        expect(total([...groups, others].map((group) => group.billed))).toBe(billed(bills.flat()));
        expect(days.map(({ parts }) => total(parts))).toEqual(bills.map(billed));
      }
      const { rows } = await getShowback(ctx, { month: "2026-03", purse });
      expect(total(rows.map((row) => row.billed))).toBe(billed(bills.flat()));
    }),
    { seed: 7, numRuns: 15 },
  );
});

test("a line goes to who had the resource, else to its tag, and a correction replaces the day", async () => {
  const { ctx, account, add, store, costs } = await setUp();
  const [first, second] = [await add("first"), await add("second")];
  const billedTo = async () =>
    Object.fromEntries((await costs()).groups.map(({ label, billed }) => [label, billed]));
  await claimResources(ctx.db, first, ["i-1"]);
  await store(DAYS[0], [
    line("i-1", "1", { [OWNER_TAG]: second }),
    line("d-2", "2", { [OWNER_TAG]: second }),
    line("i-3", "4"),
  ]);
  expect(await billedTo()).toEqual({ first: "1", second: "2", null: "4" });

  await claimResources(ctx.db, second, ["i-3"]);
  await attribute(ctx.db, account.id);
  expect(await billedTo()).toEqual({ first: "1", second: "6" });

  await updateDeployment(ctx.db, first, { removedAt: new Date("2026-03-01T10:00Z") });
  await store(DAYS[0], [line("i-1", "0.5")]);
  await store(DAYS[1], [line("i-1", "8")]);
  expect(await billedTo()).toEqual({ first: "0.5", null: "8" });
});

test("Alibaba Cloud's tag string is read", () => {
  expect(parseBillTags("key:a value:b; key:acs:rm:id value:x; y; key:empty value:")).toEqual({
    a: "b",
    "acs:rm:id": "x; y",
    empty: "",
  });
  expect(parseBillTags("")).toEqual({});
});
