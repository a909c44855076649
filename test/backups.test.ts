import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { subDays } from "date-fns";
import { sql } from "drizzle-orm";
import { delay, range } from "es-toolkit";
import { afterAll, expect, test } from "vitest";
import { takeDailyBackup } from "@/lib/entry/cli/daily-backups";
import { withStorage } from "@/lib/entry/cli/storage";
import { readSettings } from "@/lib/platform/settings";
import { Server } from "./support/server";
import { useSlipwayWithFakeEngine } from "./support/slipway";

const slipway = useSlipwayWithFakeEngine();
const scratch = mkdtempSync(join(tmpdir(), "slipway-backups-"));
afterAll(() => rmSync(scratch, { recursive: true }));

const command = (...args) => new Server({ SLIPWAY_BACKUP_DAYS: "" }, slipway.folder).command(...args);
const nameOf = (time) => `slipway-${time.toISOString().slice(0, 10)}.backup`;

/** The rows of a query, in an installation that was restored from the file. */
async function restored(file, query) {
  const env = {
    SLIPWAY_DATA_DIR: mkdtempSync(join(scratch, "copy-")),
    SLIPWAY_SECRET_KEY: readFileSync(join(slipway.folder, "secret.key"), "utf8"),
  };
  await new Server(env, env.SLIPWAY_DATA_DIR).command("restore", file);
  return withStorage(readSettings(env), async ({ db }) => (await db.execute(query)).rows);
}

test("the embedded database is backed up while it is written to, as it was at one moment", async () => {
  const { db } = slipway.services;
  await db.execute(
    sql`insert into attempts (key, points) select 'p' || n, 0 from generate_series(0, 19999) n`,
  );
  let moves = 0;
  async function move() {
    await db.transaction(async (tx) => {
      await tx.execute(
        sql`update attempts set points = points - 1 where key = ${`p${(moves * 7919) % 20_000}`}`,
      );
      await tx.execute(sql`insert into attempts (key, points) values (${`q${moves}`}, 1)`);
    });
    if (++moves % 400 === 0) await db.execute(sql`checkpoint`);
  }
  while (moves < 50) await move();

  const file = join(scratch, "live.backup");
  let writing = true;
  const backingUp = command("backup", file).finally(() => (writing = false));
  while (writing) await move().then(() => delay(2));
  await backingUp;

  const [{ balance, moved }] = await restored(
    file,
    sql`select sum(points)::int as balance, count(*) filter (where key like 'q%')::int as moved from attempts`,
  );
  expect(balance).toBe(0);
  expect(moved).toBeGreaterThanOrEqual(50);
  expect(moved).toBeLessThan(moves);
  expect(readdirSync(scratch).filter((name) => name.includes("partial"))).toEqual([]);
});

test("a backup is taken once a day, a week of them is kept, and the doctor tells their age", async () => {
  const team = await slipway.newTeam();
  await team.deploy("elastigroup-gcp", "kept");
  const folder = join(slipway.folder, "backups");
  const services = { ...slipway.services, settings: readSettings({ SLIPWAY_DATA_DIR: slipway.folder }) };
  expect((await command("doctor")).stdout).toMatch(/backup +There is none yet/);

  mkdirSync(folder);
  const old = range(3, 12).map((days) => nameOf(subDays(new Date(), days)));
  for (const name of [...old, "mine.backup", `${old[0]}.partial`]) writeFileSync(join(folder, name), "");
  await takeDailyBackup(services);
  const today = nameOf(new Date());
  expect(readdirSync(folder).sort()).toEqual([today, ...old.slice(0, 6), "mine.backup"].sort());
  expect(await restored(join(folder, today), sql`select name from deployments`)).toEqual([{ name: "kept" }]);
  expect((await command("doctor")).stdout).toMatch(/ok +backup +The last is \d+ seconds? old/);

  const first = readFileSync(join(folder, today));
  await team.deploy("elastigroup-gcp", "later");
  await takeDailyBackup(services);
  expect(readFileSync(join(folder, today)).equals(first)).toBe(true);
});

test("a backup that fails removes only what a killed one left, and says why", async () => {
  const folder = join(scratch, "elsewhere");
  mkdirSync(folder);
  const old = nameOf(subDays(new Date(), 30));
  for (const name of [old, `${old}.partial`]) writeFileSync(join(folder, name), "");
  const settings = readSettings({
    SLIPWAY_DATA_DIR: slipway.folder,
    SLIPWAY_BACKUP_DIR: folder,
    SLIPWAY_BACKUP_DAYS: "1",
    SLIPWAY_MIN_FREE_MB: "1000000000",
  });
  await expect(takeDailyBackup({ ...slipway.services, settings })).rejects.toThrow("not enough room");
  expect(readdirSync(folder)).toEqual([old]);
});
