import { rmSync } from "node:fs";
import { join } from "node:path";
import { range } from "es-toolkit";
import { expect, onTestFinished, test } from "vitest";
import { openEmbedded } from "@/lib/platform/db/embedded";
import { newDataFolder, quickestDisk } from "../support/prepare";

function open() {
  const folder = newDataFolder(quickestDisk());
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return openEmbedded(join(folder, "database"));
}

test("a batch that fails inside its own transaction leaves the database usable", async () => {
  const { execute, close } = await open();
  await expect(execute("begin; select 1 / 0; commit")).rejects.toThrow("division by zero");
  expect((await execute("select 1 as one").finally(close)).rows).toEqual([{ one: 1 }]);
});

test("a ping fails if the database answers it with an error", async () => {
  const { db, ping, close } = await open();
  await ping();
  const client = await db.$client.connect();
  await client.query("begin; select 1 / 0").catch(() => {});
  client.release();
  await expect(ping().finally(close)).rejects.toThrow("transaction is aborted");
});

test("closing serves the queries that wait in line", async () => {
  const { execute, close } = await open();
  const answered = [];
  for (const number of range(3)) void execute("select 1").then(() => answered.push(number));
  await close();
  expect(answered).toEqual([0, 1, 2]);
});
