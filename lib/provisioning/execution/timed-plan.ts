import { and, eq, isNull } from "drizzle-orm";
import { audit } from "@/lib/identity/audit/audit";
import { asSystem, inTransaction, type Services } from "@/lib/identity/core/context";
import type { ErrorCode } from "@/lib/platform/errors";
import { clearanceOf } from "../approvals/clearance";
import { lockBudgets } from "../guardrails/spending";
import { notifyAbout } from "../store/notify";
import { lockRun, moveRun, queueApply, updateRun } from "../store/runs";
import { type Deployment, type Run, runs } from "../tables";

/** The words of the notice that a timer's plan waits for a person. Any other blocker is the policy's. */
const CAUSES: [ErrorCode, string][] = [
  ["protected", "protection"],
  ["hasDependents", "dependents"],
  ["losesData", "losesData"],
  ["ownerGone", "owner"],
  ["guardrail", "policy"],
  ["needsApproval", "policy"],
  ["jobsRunning", "jobs"],
];

/** Confirms a timer's plan, or leaves it waiting and says why. */
export async function settleTimedPlan(services: Services, run: Run, deployment: Deployment): Promise<void> {
  const { id, teamId, deploymentId, number, trigger } = run;
  await lockBudgets(services.db, teamId);
  const codes = (await clearanceOf(services, run, deployment, "timer")).blockers.map(({ code }) => code);
  if (codes.includes("expiryExtended")) return moveRun(services, run, "discarded");
  const path = `/runs/${id}`;
  if (codes.length > 0) {
    const cause = CAUSES.find(([code]) => codes.includes(code))?.[1] ?? "policy";
    await updateRun(services, id, { onJobs: cause === "jobs" ? "wait" : null });
    // It has been said already.
    if (cause === "jobs" && run.onJobs === "wait") return;
    if (cause === "jobs")
      return notifyAbout(services, deploymentId, { path, kind: "waitsForJobs", params: { number } });
    return notifyAbout(services, deploymentId, { path, kind: "timerWaits", params: { number, cause } });
  }
  await queueApply(services, run);
  await audit(services.db, { teamId }, "run.confirm", id);
  if (trigger === "expiry") await notifyAbout(services, deploymentId, { path, kind: "expired" });
}

/** Takes up the timers' plans that wait for jobs to end. */
export async function resumeTimedPlans(services: Services): Promise<void> {
  const waiting = and(isNull(runs.finishedAt), eq(runs.status, "planned"), eq(runs.onJobs, "wait"));
  for (const { id, teamId, createdBy } of await services.db.select().from(runs).where(waiting)) {
    await inTransaction(asSystem(services, teamId, createdBy), async (ctx) => {
      const { run, deployment } = await lockRun(ctx, id);
      if (run.status === "planned") await settleTimedPlan(ctx, run, deployment);
    }).catch((err) => services.log.error({ err, runId: id }, "A timer failed unexpectedly"));
  }
}
