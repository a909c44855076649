import type { Services } from "@/lib/identity/core/context";
import type { ErrorCode } from "@/lib/platform/errors";
import { clearanceOf } from "../approvals/clearance";
import { notifyAbout } from "../store/notify";
import { moveRun, queueApply } from "../store/runs";
import type { Deployment, Run } from "../tables";

/** The words of the notice that a timer's plan waits for a person. Any other blocker is the policy's. */
const CAUSES: [ErrorCode, string][] = [
  ["protected", "protection"],
  ["hasDependents", "dependents"],
  ["losesData", "losesData"],
  ["ownerGone", "owner"],
];

/** Confirms a timer's plan, or leaves it waiting and says why. */
export async function settleTimedPlan(services: Services, run: Run, deployment: Deployment): Promise<void> {
  const { id, teamId, deploymentId, number, trigger } = run;
  const codes = (await clearanceOf(services, run, deployment, "timer")).blockers.map(({ code }) => code);
  if (codes.includes("expiryExtended")) return moveRun(services, run, "discarded");
  const path = `/runs/${id}`;
  if (codes.length > 0) {
    const cause = CAUSES.find(([code]) => codes.includes(code))?.[1] ?? "policy";
    return notifyAbout(services, deploymentId, { path, kind: "timerWaits", params: { number, cause } });
  }
  await queueApply(services, run, { teamId });
  if (trigger === "expiry") await notifyAbout(services, deploymentId, { path, kind: "expired" });
}
