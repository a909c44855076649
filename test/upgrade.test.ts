import { subDays } from "date-fns";
import { rmSync } from "node:fs";
import { sql } from "drizzle-orm";
import { difference, isPlainObject, mapValues, omit } from "es-toolkit";
import pLimit from "p-limit";
import { expect, onTestFinished, test } from "vitest";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { CLOUD_IDS } from "@/lib/clouds/registry";
import { getDeployment, listMembers, savePolicy } from "@/lib/entry/api/operations";
import { startServices } from "@/lib/entry/cli/services";
import { withStorage } from "@/lib/entry/cli/storage";
import { signInWithPassword, viewerOf } from "@/lib/identity/auth/sign-ins";
import { issueWording } from "@/lib/identity/core/translator";
import { fleets, nodes } from "@/lib/monitoring/tables";
import { migrate } from "@/lib/platform/db/migrate";
import { isError } from "@/lib/platform/issues";
import { readSettings } from "@/lib/platform/settings";
import { listDeployments } from "@/lib/provisioning/deployments/list-deployments";
import { runScaleBacks } from "@/lib/provisioning/lifecycle/scale-back";
import { runSchedules } from "@/lib/provisioning/lifecycle/schedule";
import { deployments, runs } from "@/lib/provisioning/tables";
import { listTemplates } from "@/lib/provisioning/templates/templates";
import { FIXTURES, unpackFixture } from "./support/fixtures";
import { pulumiCli } from "./support/prepare";
import { Team } from "./support/slipway";
import { ADMIN } from "./support/web";

const PRESETS = "schema-5-presets.tar.br";
/** Leases have taken the place of the first two. A test below follows the fleets' columns to their new one. */
const DROPPED = {
  runs: ["heartbeat_at"],
  node_tasks: ["held_until"],
  fleets: ["currency", "hourly", "saving"],
};

async function rowsOf(db) {
  const { rows: tables } = await db.execute(sql`select tablename from pg_tables where schemaname = 'public'`);
  const all = {};
  for (const { tablename } of tables)
    all[tablename] = (
      await db.execute(sql`select to_jsonb(entry) as row from ${sql.identifier(tablename)} entry`)
    ).rows.map(({ row }) => omit(row, DROPPED[tablename] ?? []));
  return all;
}

/** A migration may add a column, or a key to a stored object, and changes nothing that was there. */
function containing(value) {
  return isPlainObject(value) ? expect.objectContaining(mapValues(value, containing)) : value;
}

async function open(name) {
  const folder = unpackFixture(name);
  const settings = readSettings({
    SLIPWAY_DATA_DIR: folder,
    SLIPWAY_PULUMI_PATH: await pulumiCli(),
    SLIPWAY_SANDBOX_PACE: "0",
    SLIPWAY_COLLECT_MINUTES: "0",
    SLIPWAY_DRIFT_HOURS: "0",
    SLIPWAY_BACKUP_DAYS: "0",
    SLIPWAY_LOG_LEVEL: "warn",
  });
  await withStorage(settings, async ({ db }) => {
    const before = await rowsOf(db);
    await migrate(db);
    const after = await rowsOf(db);
    // Savings on offer are worked out again at the next collection.
    for (const [table, rows] of Object.entries(omit(before, ["savings"])))
      expect(after[table], table).toEqual(expect.arrayContaining(rows.map(containing)));
    // The fixture's timers would depend on today's date.
    await db.update(deployments).set({ expiryDueAt: null, scheduleDueAt: null });
  });

  const services = await startServices(settings, () => {});
  onTestFinished(() => services.stop().then(() => rmSync(folder, { recursive: true })));
  const team = new Team(
    { services },
    await viewerOf(services.db, await signInWithPassword(services.db, ADMIN, {})),
  );
  return { team, items: (await listDeployments(team.ctx, {})).data };
}

/** What a plan changes, as `resource: action of inputs`. */
function changesOf(run) {
  expect(run.failure).toBeNull();
  return run.plan.steps
    .filter(({ action }) => action !== "same")
    .map(
      ({ name, action, changes }) =>
        `${name}: ${action} of ${changes
          .map(({ path }) => path)
          .sort()
          .join(", ")}`,
    );
}

/** The first two releases sent E-HPC's limits as zero, and left Azure's default unsaid. The next apply puts both right. */
function expectedChanges({ blueprintId, name }) {
  if (blueprintId === "ehpc-cluster-v2") return ["cluster: update of maxCoreCount, maxCount"];
  return /^elastigroup-azure(-batch)?$/.test(name) ? ["elastigroup: update of revertToSpot.performAt"] : [];
}

test.each(difference(FIXTURES, [PRESETS]))("%s opens whole, and plans no replacement", async (name) => {
  const { team, items } = await open(name);
  const early = name !== "schema-10.tar.br";
  expect(items).toHaveLength(early ? 8 : 9);
  await Promise.all(
    items.map(async (item) =>
      expect(changesOf(await team.planEdit(item.id)), item.name).toEqual(early ? expectedChanges(item) : []),
    ),
  );
  expect(await listTemplates(team.ctx)).toHaveLength(1);
});

test("stored shares are Edit, and a stored schedule and scale-back still go ahead by themselves", async () => {
  const { team, items } = await open("schema-10.tar.br");
  const idOf = (blueprintId) => items.find((item) => item.blueprintId === blueprintId).id;
  const { id: userId } = (await listMembers(team.ctx)).find(({ role }) => role === "member");
  const member = { ...team.ctx, actor: { ...team.actor, userId, role: "member" } };
  expect((await getDeployment(member, idOf("ehpc-cluster-v2"))).relation).toBe("edit");

  await savePolicy(team.ctx, { everyRun: true });
  await team.setRow(idOf("elastigroup-gcp"), { scaleBackDueAt: new Date(0) });
  await runScaleBacks(team.ctx);
  expect(await team.latestRun(idOf("elastigroup-gcp"))).toMatchObject({
    trigger: "scaleBack",
    status: "succeeded",
  });

  await savePolicy(team.ctx, {});
  await team.succeed(await team.planEdit(idOf("ack-node-pool"), { desiredSize: 1 }));
  await savePolicy(team.ctx, { everyRun: true });
  await team.setRow(idOf("ack-node-pool"), { scheduleDueAt: subDays(new Date(), 8) });
  await runSchedules(team.ctx);
  expect(await team.latestRun(idOf("ack-node-pool"))).toMatchObject({
    trigger: "schedule",
    status: "succeeded",
  });
});

test("a run that a budget refused before the upgrade still says why", async () => {
  const folder = unpackFixture("schema-10.tar.br");
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const params = { value: "Grant", currency: "CNY", amount: 100, needed: 80, left: 20, to: "2026-12-31" };
  const issues = [
    { path: "", code: "overBudget", params },
    { path: "", code: "budgetExhausted" },
  ];
  const failure = { reason: "blocked", message: "", issues, problem: { code: "guardrail", issues } };
  await withStorage(readSettings({ SLIPWAY_DATA_DIR: folder }), async ({ db }) => {
    await db.execute(sql`update runs set failure = ${JSON.stringify(failure)}::text::jsonb`);
    await migrate(db);
    const [{ failure: stored }] = await db.select().from(runs);
    expect(stored.problem.issues).toEqual(stored.issues);
    expect(stored.issues.map(await issueWording())).toEqual([
      "This needs 80.00 CNY by 2026-12-31. Of the budget, 20.00 of 100 CNY is left.",
      "The month’s budget was spent.",
    ]);
  });
});

test("a fleet keeps its burn and currency, and a run what it changed", async () => {
  const folder = unpackFixture("schema-10.tar.br");
  onTestFinished(() => rmSync(folder, { recursive: true }));
  await withStorage(readSettings({ SLIPWAY_DATA_DIR: folder }), async ({ db }) => {
    const { rows: before } = await db.execute(
      sql`select currency, hourly::text, saving::text from fleets where hourly is not null order by deployment_id`,
    );
    await migrate(db);
    const after = await db.select().from(fleets).orderBy(fleets.deploymentId);
    expect(before.length).toBeGreaterThan(0);
    expect(after.flatMap(({ rates }) => rates)).toEqual(before);
    expect(await db.$count(nodes, sql`(hourly is null) <> (currency is null)`)).toBe(0);
    for (const { status, confirmedAt, tookEffect } of await db.select().from(runs))
      if (status === "succeeded") expect(tookEffect).toBe(confirmedAt !== null);
  });
});

test("a deployment from any released preset plans no replacement and is destroyed, also with a spec that is no longer valid", async () => {
  const { team, items } = await open(PRESETS);
  expect(items).toHaveLength(23);
  const outdated = {};
  const limit = pLimit(3);
  const live = async (item) => {
    const { spec } = await team.deployment(item.id);
    const errors = (await loadBlueprint(item.blueprintId)).read(spec).issues.filter(isError);
    if (errors.length > 0) outdated[item.name] = errors.map(({ path }) => path);
    const renamed =
      item.name === "elastigroup-aws-outdated" ? ["elastigroup: update of scheduledTasks[0].taskType"] : [];
    expect(changesOf(await team.planEdit(item.id)), item.name).toEqual([
      ...expectedChanges(item),
      ...renamed,
    ]);
    await team.succeed(await team.planDestroy(item.id));
  };
  await Promise.all(items.map((item) => limit(() => live(item))));

  expect(outdated).toEqual({
    "ack-cluster-outdated": ["serviceCidr"],
    "ehpc-cluster-v2-outdated": ["managerNode.periodUnit", "scheduler.version"],
    "elastigroup-aws-outdated": ["availabilityZones.0", "subnetIds", "revertToSpot.performAt"],
    "elastigroup-gcp-service": ["healthCheckType"],
    "volcengine-ecs-outdated": ["address.period", "cpuOptions"],
  });
  for (const cloud of CLOUD_IDS) expect(await team.cloudResources(cloud)).toEqual([]);
});
