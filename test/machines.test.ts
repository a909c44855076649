import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { isEngineAlive } from "@/lib/engine/processes";
import { engineOf, stateOf } from "./support/faults";
import { FIXTURES, unpackFixture } from "./support/fixtures";
import { LACKS_SERVICES } from "./support/needs";
import { freePort } from "./support/ports";
import { Server } from "./support/server";
import { startSharedServices } from "./support/services";
import { ADMIN, ADMIN_TOKEN, Caller, UNATTENDED } from "./support/web";

describe.skipIf(LACKS_SERVICES)("two web processes and two workers on PostgreSQL and S3", () => {
  let shared, settings, one, other;
  let [webs, workers] = [[], []];
  const poll = (read) => expect.poll(read, { timeout: 120_000, interval: 100 });

  beforeAll(async () => {
    shared = await startSharedServices();
    settings = {
      ...UNATTENDED,
      ...shared.installation("main"),
      SLIPWAY_LEASE_SECONDS: "16",
      SLIPWAY_RUN_SLOTS: "2",
      SLIPWAY_MAX_STREAMS: "2",
    };
    webs = [new Server(settings).as("serve", "--no-worker"), new Server(settings).as("serve", "--no-worker")];
    workers = [
      new Server({ ...settings, SLIPWAY_METRICS_PORT: String(await freePort()) }).as("worker"),
      new Server(settings).as("worker"),
    ];
    for (const outcome of await Promise.all([...webs, ...workers].map((server) => server.start())))
      expect(outcome).toBeUndefined();
    [one, other] = webs.map((web) => new Caller(web, ADMIN_TOKEN));
    await other.signIn(ADMIN);
  }, 240_000);
  afterAll(async () => {
    await Promise.all([...webs, ...workers].map((server) => server.remove()));
    await shared?.stop();
    expect([...webs, ...workers].map(({ output }) => output).join()).not.toMatch(
      /unexpectedly|planted-s3-secret/,
    );
  });

  /** Resolves while a cluster exists in the cloud and its creation has not returned. */
  async function stalled(name) {
    const run = await one.planCluster(name);
    await one.api("PUT", `/accounts/${run.deployment.account.id}/fault`, { fault: "slow" });
    await one.api("POST", `/runs/${run.id}/confirm`);
    await poll(async () => (await other.account()).fault).toBeUndefined();
    return run;
  }

  async function expectAdopted(run, reason) {
    await poll(async () => (await (await one.request("GET", `/runs/${run.id}`)).json()).failure?.reason).toBe(
      reason,
    );
    const recovery = (await other.api("GET", `/deployments/${run.deployment.id}/runs`)).data.find(
      ({ kind }) => kind === "recover",
    );
    expect(await other.rested(recovery.id)).toMatchObject({
      failure: null,
      recovered: [{ name: "cluster", outcome: "adopted" }],
    });
  }

  test("a log reaches a viewer on the other web process, and neither a pause nor SIGTERM ends its run", async () => {
    const run = await stalled("drained");
    const stream = await other.fetch(`/api/runs/${run.id}/events`);
    expect((await other.fetch(`/api/runs/${run.id}/events`)).status).toBe(429);
    const { worker, child } = engineOf(workers);
    // Past the engine's half of the lease, while the renewals wait for it.
    process.kill(child, "SIGSTOP");
    await Promise.all([worker.stop(), sleep(9000).then(() => process.kill(child, "SIGCONT"))]);
    expect(await stream.text()).toMatch(/cluster created[^]*"status":"succeeded","last":true/);
    await worker.start();
    expect(
      await (await fetch(`http://127.0.0.1:${workers[0].env.SLIPWAY_METRICS_PORT}/metrics`)).text(),
    ).toContain('slipway_runs{status="succeeded"} 1');
  });

  test("a killed worker's engine dies, and the other worker adopts what it made", async () => {
    const run = await stalled("orphaned");
    const { worker, child } = engineOf(workers);
    // The worst order: the CLI sees the Sandbox's provider go with the worker, and drops the pending creation.
    process.kill(child, "SIGSTOP");
    await worker.stop("SIGKILL");
    await poll(async () => (await stateOf(webs[0], run.deployment.id)).pending).toEqual([]);
    process.kill(child, "SIGCONT");
    await poll(() => isEngineAlive(child)).toBe(false);
    await expectAdopted(run, "interrupted");
    await worker.start();
  });

  test("without the database, pages say so and the engine stops; with it back, all goes on", async () => {
    const run = await stalled("cut-off");
    const { child } = engineOf(workers);
    shared.postgres("stop", "-m", "fast");
    expect((await one.fetch("/api/health")).status).toBe(503);
    expect((await other.call("listAccounts")).problem).toEqual({ code: "databaseLost" });
    expect(await (await other.fetch("/deployments")).text()).toContain("cannot reach its database");
    await poll(() => isEngineAlive(child)).toBe(false);
    shared.postgres("start");
    await expectAdopted(run, "databaseLost");
  });

  test("the key is not rotated under running processes", async () => {
    await expect(
      new Server({ ...settings, SLIPWAY_NEW_SECRET_KEY: "2".repeat(64) }, webs[0].folder).command(
        "rotate-key",
      ),
    ).rejects.toThrow("Stop every server");
  });

  test("an earlier release's data folder moves to PostgreSQL and S3, and plans no change", async () => {
    const old = new Server({}, unpackFixture(FIXTURES[0]));
    const moved = new Server(
      {
        ...shared.installation("moved"),
        SLIPWAY_SECRET_KEY: "",
        SLIPWAY_ADMIN_TOKEN: ADMIN_TOKEN,
        SLIPWAY_SANDBOX_PACE: "0",
      },
      mkdtempSync(join(tmpdir(), "slipway-moved-")),
    );
    onTestFinished(() => Promise.all([old.remove(), moved.remove()]));
    const file = join(old.folder, "backup.gz");
    await old.command("backup", file, "--with-key");
    await moved.command("restore", file);
    await moved.start();
    const admin = new Caller(moved, ADMIN_TOKEN);
    const { id } = (await admin.api("GET", "/deployments")).data.find(({ name }) => name === "ack-node-pool");
    expect(
      await admin.rested(
        (await admin.api("POST", `/deployments/${id}/drift/plan`, { way: "restore" })).runId,
      ),
    ).toMatchObject({ status: "succeeded", failure: null });
    await admin.api("POST", "/collections");
    await poll(async () => (await admin.api("GET", "/overview")).nodes[0]?.running).toBeGreaterThan(0);
    for (const path of [
      "/costs?from=2026-12-01&to=2026-12-31",
      "/showback?month=2026-12",
      "/market",
      "/alerts",
      "/audit",
      `/deployments/${id}/fleet`,
    ])
      await admin.api("GET", path);
    expect(moved.output).not.toContain("unexpectedly");
  });
});
