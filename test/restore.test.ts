import { rmSync } from "node:fs";
import { join } from "node:path";
import { addDays, addHours, subDays, subHours } from "date-fns";
import { expect, test } from "vitest";
import * as api from "@/lib/entry/api/operations";
import { tick } from "@/lib/entry/worker/worker";
import { expiring } from "@/lib/provisioning/core/expiry-times";
import { runExpiries } from "@/lib/provisioning/lifecycle/expiry";
import { Server } from "./support/server";
import { problemOf, useSlipwayWithFakeEngine } from "./support/slipway";

const slipway = useSlipwayWithFakeEngine();

test("after a restore, what has fallen due waits for a person, and later timers go on", async () => {
  const team = await slipway.newTeam();
  const ids = {};
  for (const name of ["overdue", "extended", "soon", "later", "scheduled", "queued", "confirmed"])
    ids[name] = (await team.deploy("elastigroup-gcp", name)).id;
  await api.saveSchedule(team.ctx, {
    deploymentId: ids.scheduled,
    timeZone: "UTC",
    entries: [{ days: [1], time: "08:00", sizes: { desiredCapacity: 1 } }],
  });
  const destroy = await team.planDestroy(ids.confirmed);
  await slipway.services.drain();
  await team.confirm(destroy);
  await team.setRow(ids.queued, expiring(subHours(new Date(), 1)));
  await runExpiries(team.ctx);
  for (const name of ["overdue", "extended"]) await team.setRow(ids[name], expiring(subHours(new Date(), 1)));
  await team.setRow(ids.soon, expiring(addHours(new Date(), 2)));
  await team.setRow(ids.later, expiring(addDays(new Date(), 5)));
  await team.setRow(ids.scheduled, { scheduleDueAt: subDays(new Date(), 8) });
  await slipway.services.stop();

  const server = new Server({}, slipway.folder);
  const file = join(slipway.folder, "old.backup");
  await server.command("backup", file);
  rmSync(join(slipway.folder, "database"), { recursive: true });
  await server.command("restore", file);
  await slipway.start();
  await tick(slipway.services);

  const seen = {};
  for (const [name, id] of Object.entries(ids)) {
    const { kind, status } = await team.latestRun(id);
    seen[name] = [`${kind} ${status}`, ...((await team.deployment(id)).heldTimers ?? [])];
  }
  expect(seen).toEqual({
    overdue: ["deploy succeeded", "expiry"],
    extended: ["deploy succeeded", "expiry"],
    soon: ["deploy succeeded", "expiry"],
    later: ["deploy succeeded"],
    scheduled: ["deploy succeeded", "schedule"],
    queued: ["destroy cancelled", "expiry"],
    confirmed: ["destroy cancelled"],
  });
  expect((await team.notices()).filter((kind) => kind === "timersHeld")).toHaveLength(5);

  await api.extendExpiry(team.ctx, ids.extended);
  const member = await team.join("member");
  expect((await problemOf(api.resumeTimers(member.ctx, ids.overdue))).code).toBe("forbidden");
  for (const name of ["overdue", "scheduled", "queued"]) await api.resumeTimers(team.ctx, ids[name]);
  await tick(slipway.services);
  for (const name of ["overdue", "queued"])
    expect(await team.latestRun(ids[name])).toMatchObject({ trigger: "expiry", status: "succeeded" });
  expect(await team.latestRun(ids.scheduled)).toMatchObject({ trigger: "schedule", status: "succeeded" });
  expect(await team.deployment(ids.extended)).toMatchObject({ status: "ready", heldTimers: [] });
});
