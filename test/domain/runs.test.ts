import { readFileSync } from "node:fs";
import { subHours } from "date-fns";
import { eq } from "drizzle-orm";
import { pick } from "es-toolkit";
import { describe, expect, onTestFinished, test } from "vitest";
import { startLeases } from "@/lib/platform/db/leases";
import { leases } from "@/lib/platform/db/tables";
import { expiring } from "@/lib/provisioning/core/expiry-times";
import { RUN_STATES } from "@/lib/provisioning/core/run-states";
import { planDeployment } from "@/lib/provisioning/deployments/plan-deployment";
import { claimRun, interruptAbandoned } from "@/lib/provisioning/execution/queue";
import { savePolicy } from "@/lib/provisioning/guardrails/team-policy";
import { runExpiries } from "@/lib/provisioning/lifecycle/expiry";
import { extendExpiry, setProtection } from "@/lib/provisioning/lifecycle/lifetime";
import { runSchedules, saveSchedule } from "@/lib/provisioning/lifecycle/schedule";
import { cancelRun } from "@/lib/provisioning/runs/cancel-run";
import { confirmRun } from "@/lib/provisioning/runs/confirm-run";
import { getRun } from "@/lib/provisioning/runs/get-run";
import { moveRun, teamRun } from "@/lib/provisioning/store/runs";
import { deployments, runs } from "@/lib/provisioning/tables";
import { problemOf, useSlipwayWithFakeEngine } from "../support/slipway";

const slipway = useSlipwayWithFakeEngine({ SLIPWAY_RUN_SLOTS: "1", SLIPWAY_MAX_QUEUED_RUNS: "3" });
const GROUP = "elastigroup-gcp";
const statusOf = (team, run) => getRun(team.ctx, { runId: run.id }).then(({ status }) => status);

/** Fills the one slot for applies, until the returned function is called. */
async function busyWorker() {
  const team = await slipway.newTeam();
  const release = slipway.engine.holdApplies();
  onTestFinished(release);
  const run = await team.plan(GROUP, "long");
  await team.confirm(run);
  await expect.poll(() => statusOf(team, run), { timeout: 20_000 }).toBe("applying");
  return release;
}

test("the diagram in the docs has the table's transitions", () => {
  const drawn = [...readFileSync("docs/architecture.md", "utf8").matchAll(/^ +(\w+) --> (\w+)/gm)];
  expect(drawn.map(([, from, to]) => `${from} ${to}`).sort()).toEqual(
    Object.entries(RUN_STATES)
      .flatMap(([from, { next }]) => next.map((to) => `${from} ${to}`))
      .sort(),
  );
});

test("a run takes no step that the table lacks", async () => {
  const team = await slipway.newTeam();
  const run = await teamRun(team.ctx, (await team.plan(GROUP, "lab")).id);
  await expect(moveRun(team.ctx, run, "succeeded")).rejects.toThrow("cannot go from planned to succeeded");
  await cancelRun(team.ctx, run.id);
  expect(await statusOf(team, run)).toBe("discarded");
  expect((await problemOf(confirmRun(team.ctx, { runId: run.id }))).code).toBe("runNotPlanned");
});

test("a plan does not wait for an apply, and an apply does", async () => {
  const release = await busyWorker();
  const team = await slipway.newTeam();
  const run = await team.plan(GROUP, "lab");
  await team.confirm(run);
  expect((await team.plan(GROUP, "other")).status).toBe("planned");
  expect(await statusOf(team, run)).toBe("applyQueued");
  release();
  expect((await team.settled({ runId: run.id })).status).toBe("succeeded");
});

describe("what stands in a run's way", () => {
  const destroy = (team, id) => team.planDestroy(id);
  const grow = (team, id) => team.planEdit(id, { maxSize: 30 });
  const cases = [
    ["protected", destroy, (team, id) => setProtection(team.ctx, { deploymentId: id, protect: true })],
    ["guardrail", grow, (team) => savePolicy(team.ctx, { nodes: { effect: "block", most: 20 } })],
    ["needsApproval", grow, (team) => savePolicy(team.ctx, { everyRun: true })],
  ];

  test.each(cases)("%s shows on the page and stops the confirmation", async (code, plan, obstruct) => {
    const team = await slipway.newTeam();
    const { id } = await team.deploy(GROUP, "lab");
    const run = await plan(team, id);
    expect(run.clearance.blockers).toEqual([]);
    await obstruct(team, id);
    expect((await getRun(team.ctx, { runId: run.id })).clearance.blockers).toMatchObject([{ code }]);
    expect((await problemOf(team.confirm(run))).code).toBe(code);
  });

  test.each(cases)("%s stops a confirmed run that waits for a slot", async (code, plan, obstruct) => {
    const team = await slipway.newTeam();
    const before = await team.deploy(GROUP, "lab");
    const release = await busyWorker();
    const run = await plan(team, before.id);
    await team.confirm(run);
    await obstruct(team, before.id);
    release();
    expect(await team.settled({ runId: run.id })).toMatchObject({
      status: "failed",
      failure: { reason: "blocked", problem: { code } },
      canRetry: true,
    });
    expect(await team.deployment(before.id)).toMatchObject(
      pick(before, ["status", "appliedRevision", "resources"]),
    );
  });

  test.each([
    ["an extension", (team, id) => extendExpiry(team.ctx, id)],
    ["protection", (team, id) => setProtection(team.ctx, { deploymentId: id, protect: true })],
  ])("%s stops an expiry's queued destroy", async (_name, holdOff) => {
    const team = await slipway.newTeam();
    const { id } = await team.deploy(GROUP, "lab");
    const release = await busyWorker();
    await team.ctx.db
      .update(deployments)
      .set(expiring(subHours(new Date(), 1)))
      .where(eq(deployments.id, id));
    await runExpiries(team.ctx);
    const { openRun } = await team.deployment(id);
    await expect.poll(() => statusOf(team, openRun), { timeout: 20_000 }).toBe("applyQueued");
    await holdOff(team, id);
    release();
    expect(await team.settled({ runId: openRun.id })).toMatchObject({
      status: "cancelled",
      deployment: { status: "ready" },
    });
  });

  test("a timer leaves a plan that deletes data to a person", async () => {
    const team = await slipway.newTeam();
    const values = { keyPairName: "lab-key", instanceCount: 2 };
    const { id: deploymentId } = await team.deploy("volcengine-ecs", "lab", values);
    const entries = [{ days: [1, 2, 3, 4, 5, 6, 7], time: "00:00", sizes: { instanceCount: 1 } }];
    await saveSchedule(team.ctx, { deploymentId, timeZone: "UTC", entries });
    await team.ctx.db
      .update(deployments)
      .set({ scheduleDueAt: subHours(new Date(), 30) })
      .where(eq(deployments.id, deploymentId));
    await runSchedules(team.ctx);
    const run = await team.settled({ runId: (await team.deployment(deploymentId)).lastRun.id });
    expect(run).toMatchObject({ status: "planned", trigger: "schedule", clearance: { blockers: [] } });
    expect((await team.apply(run)).status).toBe("succeeded");
  });
});

// Last, because it stops the worker.
test("a long queue is refused, and one team's cannot starve another's", async () => {
  await slipway.services.drain();
  const [eager, modest] = [await slipway.newTeam(), await slipway.newTeam()];
  const queue = async (team, name) =>
    planDeployment(team.ctx, { ...(await team.proposal("elastigroup-gcp")), name });
  for (const name of ["one", "two", "three"]) await queue(eager, name);
  expect((await problemOf(queue(eager, "four"))).code).toBe("tooManyRuns");
  const { db, signals, log, leases: own } = slipway.services;
  const silent = startLeases(db, signals, 120, log);
  await silent.stop();
  const claimed = async (lastSlot, holder = silent) =>
    (await claimRun(slipway.services, holder.open(), "plan", lastSlot))?.teamId;
  expect([await claimed(false, own), await claimed(true)]).toEqual([eager.actor.teamId, undefined]);
  await queue(modest, "one");
  expect([await claimed(false), await claimed(false)]).toEqual([modest.actor.teamId, eager.actor.teamId]);

  // However long ago a run began, it is its worker's for as long as that renews it.
  await db.update(leases).set({ renewedAt: subHours(new Date(), 30) });
  // One that cannot be ended must not hold up the other.
  const [bad] = await db.select().from(runs).where(eq(runs.teamId, modest.actor.teamId));
  await modest.setRow(bad.deploymentId, { removedAt: new Date() });
  await own.beat();
  await interruptAbandoned(slipway.services);
  expect(
    await db.select().from(runs).where(eq(runs.teamId, eager.actor.teamId)).orderBy(runs.createdAt),
  ).toMatchObject([{ status: "planning" }, { status: "interrupted" }, { status: "planQueued" }]);
});
