import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { attempt, pick, sortBy, uniq } from "es-toolkit";
import fc from "fast-check";
import pg from "pg";
import { expect } from "vitest";
import { BLUEPRINT_IDS } from "@/lib/blueprints/registry";
import { State } from "@/lib/engine/internals/state";
import { stateStore } from "@/lib/engine/internals/state-store";
import { backendOf } from "@/lib/entry/cli/storage";
import { readSettings } from "@/lib/platform/settings";
import { isBusy } from "@/lib/provisioning/core/run-states";
import { LIVES } from "./lives";
import { ADMIN_TOKEN, Caller } from "./web";

const WITH_SSH_RULES = ["ehpc-cluster", "ehpc-cluster-v2", "volcengine-ecs"];

function processes() {
  return execFileSync("ps", ["-eo", "pid=,ppid=,pgid=,stat=,args="], { encoding: "utf8" })
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .map(([pid, parent, group, state, ...args]) => ({
      pid: +pid,
      parent: +parent,
      group: +group,
      state,
      args: args.join(" "),
    }))
    .filter(({ state }) => !state.startsWith("Z"));
}

/** The child that has a CLI at work, and that CLI. */
export function engineOf(servers) {
  const all = processes();
  for (const cli of all.filter(({ args }) => /^\S*pulumi (up|destroy|preview|refresh)/.test(args))) {
    const child = all.find(({ pid }) => pid === cli.group);
    const worker = servers.find(({ pid }) => pid === child?.parent);
    if (worker) return { cli: cli.pid, child: child.pid, worker };
  }
}

export async function stateOf(server, deploymentId) {
  const store = stateStore(backendOf(readSettings(await server.settings())));
  return State.fromCheckpoint(await store.read(deploymentId));
}

/** What the Sandbox holds, read past Slipway. */
async function inCloud({ env, folder }) {
  let contents;
  if (env.DATABASE_URL) {
    const client = new pg.Client(env.DATABASE_URL);
    await client.connect();
    contents = (await client.query("select content from sandbox_tenants")).rows.map(({ content }) => content);
    await client.end();
  } else {
    contents = readdirSync(join(folder, "sandbox"))
      .filter((file) => file.endsWith(".json"))
      .map((file) => readFileSync(join(folder, "sandbox", file), "utf8"));
  }
  return contents
    .filter(Boolean)
    .flatMap((content) => JSON.parse(content).resources)
    .filter(({ sample }) => !sample)
    .map(({ id }) => id)
    .sort();
}

/**
 * Takes deployments through creation, a change and destruction, and kills one process in each of those runs.
 * The first of `webs` is called; `workers` are the processes that start engines.
 */
export async function injectFaults({ webs, workers, runs, seed }) {
  const numbers = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: runs * 50 }).values();
  const random = (limit) => numbers.next().value % limit;
  const [web] = webs;
  const admin = new Caller(web, ADMIN_TOKEN);
  const tally = { runs: 0 };
  const count = (name) => (tally[name] = (tally[name] ?? 0) + 1);

  async function killDuring(runId) {
    const victim = ["web", "worker", "child", "cli"][random(4)];
    const delay = random(1400);
    let engine;
    const isBusyNow = async () => isBusy((await admin.api("GET", `/runs/${runId}`)).status);
    while (!(engine = engineOf(workers)) && (await isBusyNow())) await sleep(20);
    await sleep(delay);
    if (!engine || !(await isBusyNow())) return;
    const server = { web, worker: engine.worker }[victim];
    if (server) {
      await server.stop("SIGKILL");
      expect(await server.start(), server.output).toBeUndefined();
    } else if (attempt(() => process.kill(engine[victim], "SIGKILL"))[0]) return;
    const { status } = await admin.rested(runId);
    expect(
      processes().filter(({ group }) => group === engine.child),
      "no orphan goes on",
    ).toEqual([]);
    expect(status).toMatch(/^(interrupted|succeeded|planned)$/);
    tally.runs++;
    count(`killed ${victim}`);
    count(`ended ${status}`);
  }

  async function expectAgreement(deploymentId) {
    for (
      let open;
      (open = (await admin.api("GET", `/deployments/${deploymentId}`)).openRun) && open.status !== "planned";
    ) {
      expect(pick(await admin.rested(open.id), ["status", "failure"]), "the recovery ends well").toEqual({
        status: "succeeded",
        failure: null,
      });
    }
    const state = await stateOf(web, deploymentId);
    const { resources } = await admin.api("GET", `/deployments/${deploymentId}`);
    const { data: history } = await admin.api("GET", `/deployments/${deploymentId}/runs`);
    expect(state.unrecorded).toEqual([]);
    expect(state.summary.resources.map(({ id }) => id).sort(), "none is lost").toEqual(await inCloud(web));
    const recoveries = history.filter(({ kind }) => kind === "recover");
    const interruptedApplies = history.filter(
      ({ status, confirmedAt }) => status === "interrupted" && confirmedAt,
    );
    expect(
      recoveries.map(({ number, status }) => [number, status]),
      "a recovery follows each interrupted apply",
    ).toEqual(interruptedApplies.map(({ number }) => [number + 1, "succeeded"]));
    expect(resources).toEqual(state.summary.resources);
    return resources;
  }

  async function throughFault({ runId, deploymentId }, alsoPlanning) {
    if (alsoPlanning) await killDuring(runId);
    let run = await admin.rested(runId);
    if (run.status === "planned") {
      await admin.api("POST", `/runs/${runId}/confirm`, { typedName: run.deployment.name });
      if (!alsoPlanning && tally.runs < runs) await killDuring(runId);
      run = await admin.rested(runId);
    }
    await expectAgreement(deploymentId);
    if (run.status !== "succeeded") {
      const [latest] = sortBy((await admin.api("GET", `/deployments/${deploymentId}/runs`)).data, [
        ({ number }) => -number,
      ]);
      for (const { outcome } of (await admin.rested(latest.id)).recovered) count(`pending ${outcome}`);
      run = await admin.rested((await admin.api("POST", `/runs/${runId}/retry`)).runId);
      expect(run.status === "planned" ? await admin.apply(run) : run).toMatchObject({
        status: "succeeded",
        failure: null,
      });
    }
    const names = (await expectAgreement(deploymentId)).map(({ name }) => name);
    expect(names, "none is doubled").toEqual(uniq(names));
  }

  for (let life = 0; tally.runs < runs; life++) {
    const blueprintId = BLUEPRINT_IDS[(life + seed) % BLUEPRINT_IDS.length];
    const { update, replace } = LIVES[blueprintId];
    const request = await admin.lifeOf(blueprintId);
    if (WITH_SSH_RULES.includes(blueprintId)) request.spec.sshSources = ["198.51.100.0/24"];
    const started = await admin.api("POST", "/deployments", { ...request, name: `life-${life}` });
    const path = `/deployments/${started.deploymentId}`;
    await throughFault(started, life % 5 === 4 && tally.runs < runs);
    if (tally.runs < runs) await throughFault(await admin.api("PATCH", path, { spec: replace ?? update }));
    await throughFault(await admin.api("POST", `${path}/destroy`, { keepStorage: false }));
    expect(await inCloud(web)).toEqual([]);
  }
  return tally;
}
