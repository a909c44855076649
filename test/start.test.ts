import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { Server } from "./support/server";

const running = new Server();
beforeAll(() => running.start());
afterAll(() => running.remove());

async function refusalOf(env, prepare = (_folder) => {}) {
  const server = new Server(env);
  onTestFinished(() => server.remove());
  prepare(server.folder);
  expect(await server.start()).toBe(1);
  expect(server.output).toMatch(/^Slipway cannot start: .+\n$/);
  return server.output;
}

test("a started server is healthy, and lets no stranger in", async () => {
  expect(await (await fetch(`${running.url}/api/health`)).json()).toEqual({ status: "ok" });
  expect(
    (await fetch(`${running.url}/api/operations/listAccounts`, { method: "POST", body: "null" })).status,
  ).toBe(401);
  expect((await fetch(`${running.url}/api/runs/${crypto.randomUUID()}/events`)).status).toBe(401);
  expect(
    (await fetch(`${running.url}/deployments`, { redirect: "manual" })).headers.get("location"),
  ).toContain("/sign-in");
});

test("a body past the limit is refused unread", async () => {
  expect(
    (await fetch(`${running.url}/sign-in`, { method: "POST", body: "x".repeat(1_100_000) })).status,
  ).toBe(413);
});

test("a busy port or a data folder in use stops the start", async () => {
  expect(await refusalOf({ PORT: String(running.port) })).toContain(
    `Port ${running.port} on 127.0.0.1 is in use`,
  );
  expect(await refusalOf({ SLIPWAY_DATA_DIR: running.folder })).toContain("in use by another Slipway");
});

test.each([
  [{ PORT: "eighty" }, "PORT must be a number from 1 to 65535"],
  [{ SLIPWAY_URL: "example.com" }, "SLIPWAY_URL must be an http or https address"],
  [{ SLIPWAY_SECRET_KEY: "too short" }, "SLIPWAY_SECRET_KEY must be 32 bytes"],
  [{ SLIPWAY_ADMIN_EMAIL: "admin@example.com" }, "must be set together"],
  [{ SLIPWAY_PULUMI_PATH: "/nowhere/pulumi" }, "SLIPWAY_PULUMI_PATH must be an executable"],
])("%j stops the start", async (env, message) => {
  expect(await refusalOf(env)).toContain(message);
});

test("a missing key stops the start", async () => {
  expect(await refusalOf({}, (folder) => rmSync(join(folder, "secret.key")))).toContain(
    "secret.key is missing",
  );
});

test("a wrong key stops the start", async () => {
  await running.stop();
  expect(await refusalOf({ SLIPWAY_DATA_DIR: running.folder, SLIPWAY_SECRET_KEY: "0".repeat(64) })).toContain(
    "not the one",
  );
});

test("a server whose database thread dies says so and ends, instead of hanging", async () => {
  const server = new Server();
  onTestFinished(() => server.remove());
  const [trigger, script] = ["crash", "crash.cjs"].map((name) => join(server.folder, name));
  writeFileSync(
    script,
    `if (!require("node:worker_threads").isMainThread)
      setInterval(() => { if (require("node:fs").existsSync(process.env.TRIGGER)) throw new Error("planted crash"); }, 50);`,
  );
  Object.assign(server.env, { NODE_OPTIONS: `--require "${script}"`, TRIGGER: trigger });
  await server.start();
  writeFileSync(trigger, "");
  await expect.poll(() => server.exitCode, { timeout: 20_000 }).toBe(1);
  expect(server.output).toMatch(/The embedded database has stopped.*planted crash/s);
});
