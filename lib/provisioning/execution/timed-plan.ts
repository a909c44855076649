import { and, eq } from "drizzle-orm";
import { audit } from "@/lib/identity/audit/audit";
import type { Context, Services } from "@/lib/identity/core/context";
import { type ErrorCode, ifRefused, type Problem } from "@/lib/platform/errors";
import { passGate } from "../gate/gate";
import { describeRun } from "../gate/runs";
import { notifyAbout } from "../store/notify";
import { forEachOpenRun, moveRun, updateRun } from "../store/runs";
import { type Run, runs } from "../tables";

/** Maps a blocker to the cause that the notice gives. Any other blocker is a budget's or the policy's. */
const CAUSES: Partial<Record<ErrorCode, string>> = {
  protected: "protection",
  hasDependents: "dependents",
  losesData: "losesData",
  restartsMachines: "restarts",
  finishesStoppedRun: "stoppedRun",
  ownerGone: "owner",
  beyondBounds: "bounds",
};

async function leaveWaiting(ctx: Context, run: Run, { code, issues = [] }: Problem): Promise<void> {
  const { id, deploymentId, number } = run;
  if (code === "expiryExtended") return moveRun(ctx, run, "discarded");
  const forJobs = code === "jobsRunning" || code === "jobsUnknown";
  await updateRun(ctx, id, { onJobs: forJobs ? "wait" : null });
  // The owner has already been told that the plan waits for jobs.
  if (forJobs && run.onJobs === "wait") return;
  const cause = CAUSES[code] ?? (issues.some((issue) => /budget/i.test(issue.code)) ? "budget" : "policy");
  await notifyAbout(ctx, deploymentId, {
    path: `/runs/${id}`,
    ...(forJobs
      ? { kind: "waitsForJobs", params: { number, unknown: String(code === "jobsUnknown") } }
      : { kind: "timerWaits", params: { number, cause } }),
  });
}

/** Confirms a timer's plan, or leaves it waiting and says why. */
export async function settleTimedPlan(ctx: Context, run: Run): Promise<void> {
  const { id, teamId, deploymentId, trigger } = run;
  await passGate(ctx, deploymentId, {
    describe: (ctx, deployment) => describeRun(ctx, run, deployment, "timer"),
    async record(ctx) {
      await moveRun(ctx, run, "applyQueued", { confirmedAt: new Date(), onJobs: null });
      await audit(ctx.db, { teamId }, "run.confirm", id);
      if (trigger === "expiry")
        await notifyAbout(ctx, deploymentId, { path: `/runs/${id}`, kind: "expired" });
    },
  }).catch(ifRefused((problem) => leaveWaiting(ctx, run, problem)));
}

/** Takes up the timers' plans that wait for jobs to end. */
export function resumeTimedPlans(services: Services): Promise<void> {
  return forEachOpenRun(services, and(eq(runs.status, "planned"), eq(runs.onJobs, "wait")), settleTimedPlan);
}
