import { and, inArray, isNull } from "drizzle-orm";
import { union } from "es-toolkit";
import { asSystem, type Services } from "@/lib/identity/core/context";
import { Id, operation } from "@/lib/identity/core/operation";
import { toDeployment } from "../access/relations";
import { daysFromNow, GRACE_DAYS } from "../core/expiry-times";
import { WORKING } from "../core/run-states";
import { DUE_AT, type HeldTimer, type Timer, TIMERS } from "../core/timers";
import { lockDeployment, updateDeployment } from "../store/deployments";
import { notifyAbout, recordChange } from "../store/notify";
import { lockOpenRun, stopRun } from "../store/runs";
import { type Deployment, deployments } from "../tables";

/** An expiry counts a day ahead, so that none acts before its last two warnings. */
function hasFallenDue(deployment: Deployment, timer: Timer): boolean {
  const { expiresAt, [DUE_AT[timer]]: dueAt } = deployment;
  if (!dueAt || (timer === "expiry" && deployment.protected)) return false;
  return timer === "expiry" && expiresAt ? expiresAt <= daysFromNow(GRACE_DAYS) : dueAt <= new Date();
}

/** A backup lacks what people did after it, so the timers that are due at a restore wait for a person. */
export async function holdDueTimers(
  services: Services,
  isOverBudget: (deployment: Deployment) => Promise<boolean>,
): Promise<void> {
  const { db } = services;
  const live = and(inArray(deployments.status, ["ready", "incomplete"]), isNull(deployments.removedAt));
  for (const deployment of await db.select().from(deployments).where(live)) {
    const run = await lockOpenRun(db, deployment.id);
    const due: HeldTimer[] = TIMERS.filter(
      (timer) => run?.trigger === timer || hasFallenDue(deployment, timer),
    );
    if (await isOverBudget(deployment)) due.push("budget");
    const heldTimers = union(deployment.heldTimers, due);
    if (heldTimers.length === 0) continue;
    if (run && !WORKING.includes(run.status) && heldTimers.some((timer) => timer === run.trigger))
      await stopRun(asSystem(services, run.teamId, run.createdBy), run);
    await updateDeployment(db, deployment.id, {
      heldTimers,
      // The expiry's own run had moved the due time on, so it is put back.
      ...(run?.trigger === "expiry" && { expiryDueAt: run.createdAt }),
    });
    await notifyAbout(services, deployment.id, { kind: "timersHeld" });
  }
}

export const resumeTimers = operation({
  route: "POST /deployments/{deploymentId}/timers/resume",
  summary: "Let the timers act that a restore has held",
  permission: "deploy",
  relation: toDeployment("own"),
  input: Id,
  atomic: true,
  async run(ctx, deploymentId): Promise<void> {
    const deployment = await lockDeployment(ctx, deploymentId);
    if (deployment.heldTimers.length === 0) return;
    await updateDeployment(ctx.db, deployment.id, { heldTimers: [] });
    await recordChange(ctx, deployment, "deployment.update", { resumedTimers: deployment.heldTimers });
    await ctx.jobs.enqueue(ctx.db, "ticks", {});
  },
});
