import { addDays } from "date-fns";
import { sql } from "drizzle-orm";
import { beforeAll, expect, test, vi } from "vitest";
import * as api from "@/lib/entry/api/operations";
import { prune } from "@/lib/entry/worker/prune";
import { dayOf, shiftDay } from "@/lib/platform/calendar";
import { useSlipwayWithSandboxEngine } from "./support/slipway";

const slipway = useSlipwayWithSandboxEngine();
const today = dayOf(new Date());
const range = { from: shiftDay(today, -25), to: shiftDay(today, -3) };
const purse = { currency: "CNY", sandbox: true };
let team, deploymentId;

beforeAll(async () => {
  team = await slipway.newTeam();
  await api.saveBudget(team.ctx, { ...purse, amount: 1 });
  await api.addSampleFleet(team.ctx);
  await vi.waitUntil(async () => (await api.getOverview(team.ctx)).sample !== "building", {
    timeout: 380_000,
    interval: 1000,
  });
  deploymentId = (await api.listDeployments(team.ctx, { search: "folding" })).data[0].id;
}, 400_000);

test("nodes that came and went between two collections are matched by name, so every job has a cost", async () => {
  const jobs = [];
  for (let cursor; ;) {
    const page = await api.listJobs(team.ctx, { deploymentId, limit: 500, cursor });
    jobs.push(...page.data);
    if (!(cursor = page.nextCursor)) break;
  }
  const billed = jobs.filter(({ endedAt }) => endedAt && dayOf(new Date(endedAt)) <= range.to);
  expect(billed.length).toBeGreaterThan(100);
  expect(billed.filter(({ estimate }) => !(Number(estimate) > 0)).length).toBe(0);
  const { rows } = await team.ctx.db.execute(
    sql`select name from bill_lines where deployment_id is null and day between ${range.from} and ${range.to}
      and name in (select jsonb_array_elements_text(hosts) from batch_jobs)`,
  );
  expect(rows).toEqual([]);
});

test("pruning old samples changes no past usage", async () => {
  const usage = () => api.getUsage(team.ctx, { deploymentId, by: "user", ...range });
  const before = await usage();
  await prune({ ...team.ctx, settings: { ...team.ctx.settings, SLIPWAY_KEEP_SAMPLE_DAYS: 1 } });
  expect(await usage()).toEqual(before);
});

test("removing the sample leaves none of its runs, amounts or assignments", async () => {
  const costs = () => api.getCosts(team.ctx, { from: range.from, to: dayOf(addDays(new Date(), 1)), purse });
  const { id: costCentreId } = await api.saveCostCentre(team.ctx, { name: "Grant" });
  const [{ resourceId }] = (await costs()).unmatched;
  for (const subject of [
    { resourceId },
    { deploymentId },
    { accountId: (await team.deployment(deploymentId)).account.id },
  ])
    await api.assignSpend(team.ctx, { ...subject, shares: [{ costCentreId }] });
  const own = await team.account();
  await api.assignSpend(team.ctx, { accountId: own.id, shares: [{ costCentreId }] });
  const left = async () => ({
    runs: (await costs()).runs.length > 0,
    alerts: (await team.ctx.db.$count(sql`alerts`)) > 0,
    notices: (await team.notices()).length > 0,
    assignments: await team.ctx.db.$count(sql`allocations`),
  });
  expect(await left()).toEqual({ runs: true, alerts: true, notices: true, assignments: 4 });

  await api.removeSampleFleet(team.ctx);
  expect(await left()).toEqual({ runs: false, alerts: false, notices: false, assignments: 1 });
});
