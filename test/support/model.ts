import { subHours } from "date-fns";
import { differenceBy, pull, range, uniq } from "es-toolkit";
import fc from "fast-check";
import { expect, onTestFailed } from "vitest";
import { removeMember } from "@/lib/entry/administration/remove-member";
import { ifRefused } from "@/lib/platform/errors";
import { reviewRun } from "@/lib/provisioning/approvals/review-run";
import { mayHaveResources } from "@/lib/provisioning/core/deployment-status";
import { expiring } from "@/lib/provisioning/core/expiry-times";
import { forgetDeployment } from "@/lib/provisioning/deployments/forget-deployment";
import { planDeployment } from "@/lib/provisioning/deployments/plan-deployment";
import { planDestroy } from "@/lib/provisioning/deployments/plan-destroy";
import { planImport } from "@/lib/provisioning/deployments/plan-import";
import { removeDeployment } from "@/lib/provisioning/deployments/remove-deployment";
import { executeRun } from "@/lib/provisioning/execution/execute-run";
import { claimRun } from "@/lib/provisioning/execution/queue";
import { savePolicy } from "@/lib/provisioning/guardrails/team-policy";
import { runExpiries } from "@/lib/provisioning/lifecycle/expiry";
import { extendExpiry, setProtection } from "@/lib/provisioning/lifecycle/lifetime";
import { runSchedules, saveSchedule } from "@/lib/provisioning/lifecycle/schedule";
import { cancelRun } from "@/lib/provisioning/runs/cancel-run";
import { confirmRun } from "@/lib/provisioning/runs/confirm-run";
import { getRun } from "@/lib/provisioning/runs/get-run";
import { retryRun } from "@/lib/provisioning/runs/retry-run";

const NODE_LIMIT = 4;
const KINDS = {
  "elastigroup-gcp": {
    size: "maxSize",
    values: { maxSize: 3 },
    sizeIn: ([group]) => group?.properties.maxSize ?? 0,
  },
  "volcengine-ecs": {
    size: "instanceCount",
    values: { keyPairName: "lab-key", instanceCount: 3, publicAddress: "none" },
    sizeIn: (resources) => resources.filter(({ type }) => type.endsWith(":Instance")).length,
  },
};

/**
 * People, timers and the worker act on one deployment after another, in an order that the seed decides. The model keeps
 * what they were promised, and after each step that is held against the cloud. Returns how often each thing happened.
 */
export async function runModel(slipway, { seed, steps, blueprintIds, inCloud, failNext, canImport }) {
  const numbers = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: steps * 10 }).values();
  const oneOf = (choices) => choices[numbers.next().value % choices.length];
  const tally = {};
  const count = (name) => (tally[name] = (tally[name] ?? 0) + 1);

  await slipway.services.drain();
  const admin = await slipway.newTeam();
  const people = [admin, await admin.join("operator"), await admin.join("operator")];
  await savePolicy(admin.ctx, {
    destructive: true,
    nodes: { effect: "block", most: NODE_LIMIT },
    expiry: { effect: "block", days: 10 },
  });

  let life;
  const abandoned = [];
  const approved = new Set();
  /** By revision, the values that its author set out to change. */
  const intents = new Map();
  const own = async () => (await inCloud(admin)).filter(({ id }) => !abandoned.includes(id));
  const intend = ({ deploymentId, revision }, changes) => intents.set(`${deploymentId} ${revision}`, changes);

  async function begin(name) {
    const blueprintId = oneOf(blueprintIds);
    const proposal = await admin.proposal(blueprintId, KINDS[blueprintId].values);
    const { deploymentId: id } = await planDeployment(people[1].ctx, { ...proposal, name, expiresInDays: 5 });
    life = { id, blueprintId, ...KINDS[blueprintId], promised: {}, tabs: [] };
  }

  async function work(phase, before, cancels = false) {
    const lease = slipway.services.leases.open();
    const run = await claimRun(slipway.services, lease, phase, false);
    if (!run) return;
    const stop = new AbortController();
    let cancelling;
    const cancel = () => (cancelling ??= cancelRun(admin.ctx, run.id).then(() => stop.abort()));
    const { engine } = slipway.services;
    const watched = (task, hooks) =>
      engine.run(task, {
        ...hooks,
        onEvent: (event) => (hooks.onEvent(event), cancels && event.type === "step" && cancel()),
      });
    const had = await own();
    await executeRun({ ...slipway.services, engine: { ...engine, run: watched } }, run, {
      signal: stop.signal,
    });
    await lease.release();
    await cancelling?.catch(() => {});

    const [after, { status }] = [await admin.deployment(life.id), await getRun(admin.ctx, { runId: run.id })];
    const deleted = differenceBy(had, await own(), ({ id }) => id).length > 0;
    if (phase === "apply") count(`${run.trigger ?? run.kind} ${status}`);
    if (deleted && life.protected)
      expect(life.sizeIn(await own()), "nothing protected is destroyed").toBeGreaterThanOrEqual(
        life.sizeIn(had),
      );
    if (deleted && run.trigger === "expiry")
      expect(life.expired, "nothing unexpired is destroyed").toBe(true);
    if (deleted && run.confirmedBy) expect(approved, "no deletion escapes approval").toContain(run.id);
    if (phase === "apply" && run.trigger === "schedule" && !run.confirmedBy && status === "succeeded")
      expect(life.scheduledAtPlan, "no schedule outlives its owner").toBe(true);
    if (phase === "plan") life.scheduledAtPlan = Boolean(life.scheduler);
    if (after.appliedRevision !== before.appliedRevision)
      Object.assign(
        life.promised,
        run.trigger ? { [life.size]: life.scheduled } : intents.get(`${life.id} ${run.revision}`),
      );
    if (after.expiresAt > new Date().toISOString() || !after.expiresAt) life.expired = false;
  }

  const anyone = () => oneOf(people).ctx;
  const operator = () => oneOf(people.slice(1)).ctx;
  const ACTIONS = {
    plan: (now) => work("plan", now),
    apply: (now) => work("apply", now),
    cancelPartWay: (now) => work("apply", now, true),
    async fail(now) {
      await failNext(admin, life.blueprintId, oneOf([0, 1]));
      await work("apply", now);
    },
    async edit({ appliedRevision }, step) {
      life.tabs = [...life.tabs.slice(-2), await admin.editRequest(life.id)];
      const tab = appliedRevision ? oneOf(life.tabs) : life.tabs.at(-1);
      const [field, value] = oneOf([
        ["description", `Edit ${step}`],
        [life.size, oneOf([2, 3, 4, 5])],
      ]);
      // A tab that shows a plan which was never applied carries that plan's changes too.
      const base = (await admin.revisions(life.id)).find(({ number }) => number === tab.basedOn);
      const started = await planDeployment(operator(), { ...tab, spec: { ...tab.spec, [field]: value } });
      if (started.revision === appliedRevision || started.revision === tab.basedOn) return;
      intend(started, {
        ...(!base.applied && intents.get(`${life.id} ${base.number}`)),
        ...(value !== tab.spec[field] && { [field]: value }),
      });
      if (appliedRevision && tab.basedOn !== appliedRevision) count("merged");
    },
    confirm: ({ openRun, name }) => confirmRun(anyone(), { runId: openRun.id, typedName: name }),
    async approve({ openRun }) {
      await reviewRun(oneOf([admin, admin, people[1]]).ctx, { runId: openRun.id, kind: "approve" });
      approved.add(openRun.id);
    },
    cancel: ({ openRun }) => cancelRun(anyone(), openRun.id),
    destroy: () => planDestroy(operator(), { deploymentId: life.id, keepStorage: oneOf([true, false]) }),
    retry: ({ lastRun }) => retryRun(operator(), lastRun.id),
    async protect() {
      await setProtection(oneOf([admin, admin, people[1]]).ctx, {
        deploymentId: life.id,
        protect: !life.protected,
      });
      if (life.protected) life.expired = false;
      life.protected = !life.protected;
    },
    async extend() {
      await extendExpiry(anyone(), life.id);
      life.expired = false;
    },
    async expire({ expiresAt }) {
      if (!expiresAt) return;
      await admin.setRow(life.id, expiring(subHours(new Date(), 1)));
      life.expired = true;
      await runExpiries(admin.ctx);
    },
    tick: () => runExpiries(admin.ctx),
    async schedule({ openRun }) {
      if (openRun?.status.endsWith("Queued")) return;
      if (!life.scheduled) {
        const [scheduler, size] = [await admin.join("admin"), oneOf([2, 4, 4, 2, 5])];
        await saveSchedule(scheduler.ctx, {
          deploymentId: life.id,
          timeZone: "UTC",
          entries: [{ days: range(1, 8), time: "00:00", sizes: { [life.size]: size } }],
        });
        Object.assign(life, { scheduler, scheduled: size });
      }
      await admin.setRow(life.id, { scheduleDueAt: subHours(new Date(), 30) });
      await runSchedules(admin.ctx);
    },
    async removeScheduler() {
      if (life.scheduler) await removeMember(admin.ctx, { userId: life.scheduler.actor.userId });
      life.scheduler = life.scheduledAtPlan = undefined;
    },
    async forget({ name, resources, account, region }) {
      await forgetDeployment(operator(), { deploymentId: life.id, typedName: name });
      abandoned.push(...resources.map(({ id }) => id));
      const { blueprintId } = life;
      life = undefined;
      if (!canImport || blueprintId !== "elastigroup-gcp" || resources.length === 0) return;
      const { deploymentId: id } = await planImport(operator(), {
        blueprintId,
        accountId: account.id,
        region,
        name,
        resourceId: resources[0].id,
      });
      life = { id, blueprintId, ...KINDS[blueprintId], promised: {}, tabs: [], adopts: resources[0].id };
    },
    async remove() {
      await removeDeployment(anyone(), life.id);
      life = undefined;
    },
  };

  /** Mostly what moves a run along, so that the steps reach the later states. */
  function likely({ openRun, status, lastRun, protected: isProtected }) {
    const whenever = ["protect", "extend", "expire", "tick", "schedule"];
    if (openRun?.status === "planQueued") return [...Array(20).fill("plan"), "cancel", "edit", ...whenever];
    if (openRun?.status === "applyQueued")
      return [
        ...Array(8).fill("apply"),
        "cancelPartWay",
        "cancelPartWay",
        "fail",
        "cancel",
        "removeScheduler",
        ...whenever,
      ];
    if (openRun)
      return [...Array(10).fill("confirm"), ...Array(5).fill("approve"), "cancel", "edit", ...whenever];
    if (status === "draft" && life.adopts) return ["retry", "retry", "remove"];
    if (!mayHaveResources(status)) return ["remove", "remove", "retry", "edit"];
    return [
      ...Array(5).fill("edit"),
      "destroy",
      "destroy",
      "schedule",
      "schedule",
      "forget",
      ...(canImport && life.blueprintId === "elastigroup-gcp" ? ["forget", "forget"] : []),
      "remove",
      "removeScheduler",
      ...whenever,
      ...(isProtected ? ["protect", "protect"] : []),
      ...(lastRun.status === "succeeded" ? [] : ["retry", "retry"]),
    ];
  }

  async function check() {
    const { status, resources, spec, expiresAt, openRun } = await admin.deployment(life.id);
    if (resources.some(({ id }) => id === life.adopts)) pull(abandoned, [life.adopts]);
    const actual = await own();
    expect(resources.map(({ id }) => id).sort(), "the record agrees with the cloud").toEqual(
      actual.map(({ id }) => id).sort(),
    );
    if (!mayHaveResources(status)) expect(actual, `${status} has no resources`).toEqual([]);
    if (status === "storageKept")
      expect(uniq(actual.map(({ type }) => type))).toEqual(["volcengine:ebs/volume:Volume"]);
    if (status === "ready") expect(life.sizeIn(actual), "ready is at its size").toBe(spec[life.size]);
    if (status === "ready" || status === "incomplete") {
      expect(spec, "no confirmed edit is lost").toMatchObject(life.promised);
      expect(life.sizeIn(actual), "the node limit holds").toBeLessThanOrEqual(NODE_LIMIT);
      // Storage that was kept has none.
      if (life.sizeIn(actual) > 0) expect(expiresAt, "the required expiry holds").not.toBeNull();
    } else if (!openRun) life.promised = {};
  }

  const trace = [];
  onTestFailed(() => console.log(`Seed ${seed}: ${trace.slice(-40).join(", ")}`));
  for (let step = 0; step < steps; step++) {
    if (!life) await begin(`life-${step}`);
    const now = await admin.deployment(life.id);
    const action = oneOf(likely(now));
    trace.push(action);
    await ACTIONS[action](now, step).then(
      () => count(action),
      ifRefused(({ code }) => count(`refused ${code}`) && trace.push(`(${code})`)),
    );
    if (life) await check();
  }
  return tally;
}
