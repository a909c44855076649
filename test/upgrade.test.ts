import { rmSync } from "node:fs";
import { sql } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { signInWithPassword, viewerOf } from "@/lib/auth/sign-ins";
import { startServices } from "@/lib/cli/services";
import { withStorage } from "@/lib/cli/storage";
import { migrate } from "@/lib/db/migrate";
import { deployments } from "@/lib/db/schema";
import { listDeployments } from "@/lib/deployments/summaries";
import { readSettings } from "@/lib/settings";
import { listTemplates } from "@/lib/templates/templates";
import { FIXTURES, unpackFixture } from "./support/fixtures";
import { pulumiCli } from "./support/prepare";
import { actionsOf, Team } from "./support/slipway";
import { ADMIN } from "./support/web";

async function rowsOf(db) {
  const { rows: tables } = await db.execute(sql`select tablename from pg_tables where schemaname = 'public'`);
  const all = {};
  for (const { tablename } of tables)
    all[tablename] = (
      await db.execute(sql`select to_jsonb(entry) as row from ${sql.identifier(tablename)} entry`)
    ).rows.map(({ row }) => row);
  return all;
}

test.each(FIXTURES)("%s opens whole, and plans no change", async (name) => {
  const folder = unpackFixture(name);
  const settings = readSettings({
    SLIPWAY_DATA_DIR: folder,
    SLIPWAY_PULUMI_PATH: await pulumiCli(),
    SLIPWAY_SANDBOX_PACE: "0",
    SLIPWAY_COLLECT_MINUTES: "0",
    SLIPWAY_DRIFT_HOURS: "0",
    SLIPWAY_LOG_LEVEL: "warn",
  });
  await withStorage(settings, async ({ db }) => {
    const before = await rowsOf(db);
    await migrate(db);
    const after = await rowsOf(db);
    for (const [table, rows] of Object.entries(before))
      expect(after[table], table).toEqual(
        expect.arrayContaining(rows.map((row) => expect.objectContaining(row))),
      );
    // The fixture's timers would depend on today's date.
    await db.update(deployments).set({ expiryDueAt: null, scheduleDueAt: null });
  });

  const services = await startServices(settings, () => {});
  onTestFinished(() => services.stop().then(() => rmSync(folder, { recursive: true })));
  const team = new Team(
    { services },
    await viewerOf(services.db, await signInWithPassword(services.db, ADMIN, {})),
  );
  const { items } = await listDeployments(team.ctx, {});
  expect(items).toHaveLength(8);
  await Promise.all(
    items.map(async ({ id, name }) => expect(actionsOf(await team.planEdit(id)), name).toEqual({})),
  );
  expect(await listTemplates(team.ctx)).toHaveLength(1);
});
