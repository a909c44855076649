import { eq } from "drizzle-orm";
import { xor } from "es-toolkit";
import { get, set } from "es-toolkit/compat";
import { describe, expect, test, vi } from "vitest";
import { BLUEPRINT_IDS, loadBlueprint } from "@/lib/blueprints/registry";
import { retryRun } from "@/lib/provisioning/runs/retry-run";
import { runs } from "@/lib/provisioning/tables";
import { usePlugins } from "./plugin-team";

const teamFor = await usePlugins();

const PRESETS = (
  await Promise.all(
    BLUEPRINT_IDS.map(async (id) =>
      Object.keys((await loadBlueprint(id)).presets).map((preset) => [id, preset]),
    ),
  )
).flat();

const idsOf = ({ resources }) => resources.map(({ id }) => id).sort();

/** Applies a plan, and kills the engine each time that the cloud has made or deleted something and not yet said so. */
async function applyThroughKills(team, first) {
  const deploymentId = first.deployment.id;
  let kills = 0;
  for (let run = first; ; kills++) {
    const before = team.made.join();
    team.cloud.afterWrite = async () => {
      if (team.made.join() === before) return;
      const [{ enginePid }] = await team.ctx.db.select().from(runs).where(eq(runs.id, run.id));
      team.cloud.afterWrite = () => {};
      expect(enginePid).toBeGreaterThan(1);
      process.kill(-enginePid, "SIGKILL");
    };
    const { status, failure } = await team.apply(run);
    if (status === "succeeded") return kills;
    expect(status, JSON.stringify(failure)).toBe("interrupted");

    await vi.waitUntil(async () => (await team.deployment(deploymentId)).lastRun.kind === "recover", 60_000);
    const recovery = await team.latestRun(deploymentId);
    expect(recovery).toMatchObject({ status: "succeeded", failure: null });
    const deployment = await team.deployment(deploymentId);
    expect(
      xor(idsOf(deployment), team.made),
      `lost or made up after ${JSON.stringify(recovery.recovered)}`,
    ).toEqual([]);
    if (deployment.status === "destroyed") return kills + 1;
    run = await team.settled(await retryRun(team.ctx, run.id));
  }
}

describe.concurrent.each(PRESETS)("%s %s", (id, preset) => {
  test("deploys, drifts, is imported and is destroyed", async () => {
    const team = await teamFor(id);
    const deployment = await team.succeed(await team.planPreset(preset));
    expect(idsOf(deployment)).toEqual(team.made);
    await team.expectAtRest(deployment.id);

    const main = team.mainOf(deployment.resources);
    const { kind, body } = team.cloud.objects.get(main.id);
    for (const [way, outcome] of Object.entries({ restore: "lab", accept: "renamed" })) {
      set(body, kind.name, "renamed");
      expect((await team.drift(deployment.id)).map(({ name }) => name)).toEqual([main.name]);
      await team.settle(deployment.id, way);
      expect(get(body, kind.name)).toBe(outcome);
      await team.expectAtRest(deployment.id);
    }

    await team.destroyBoth(deployment, await team.forgetAndImport(deployment));
  });

  test("is restored or destroyed when any of its resources has gone", async () => {
    const team = await teamFor(id);
    let deployment = await team.succeed(await team.planPreset(preset));
    const removeBehindItsBack = (name) =>
      team.cloud.removeWithUsers(deployment.resources.find((one) => one.name === name).id);
    const names = deployment.resources.map(({ name }) => name).sort();

    for (const name of names) {
      removeBehindItsBack(name);
      const gone = deployment.resources.filter((one) => !team.made.includes(one.id)).map((one) => one.name);
      const missing = (await team.drift(deployment.id)).filter((one) => one.missing).map((one) => one.name);
      expect(missing.sort(), `without ${name}`).toEqual(gone.sort());
      deployment = await team.settle(deployment.id, "restore");
      expect(deployment.resources.map((one) => one.name).sort()).toEqual(names);
      expect(idsOf(deployment)).toEqual(team.made);
    }
    await team.expectAtRest(deployment.id);

    for (const [index, name] of names.entries()) {
      if (index > 0) deployment = await team.succeed(await team.planPreset(preset, `lab-${index}`));
      removeBehindItsBack(name);
      await team.destroy(deployment.id);
    }
  });

  test("loses and doubles nothing when runs are killed", async () => {
    const team = await teamFor(id);
    const run = await team.planPreset(preset);
    expect(await applyThroughKills(team, run)).toBeGreaterThan(0);
    const deployment = await team.deployment(run.deployment.id);
    expect(idsOf(deployment)).toEqual(team.made);
    expect(deployment.resources).toHaveLength(run.plan.steps.length);
    await team.expectAtRest(deployment.id);

    expect(await applyThroughKills(team, await team.planDestroy(deployment.id))).toBeGreaterThan(0);
    expect(team.made).toEqual([]);
  });
});
