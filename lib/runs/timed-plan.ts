import { clearanceOf } from "@/lib/approvals/clearance";
import { KEEPABLE_TYPES } from "@/lib/blueprints/resources/types";
import type { Services } from "@/lib/context";
import type { Db } from "@/lib/db/connection";
import type { Deployment, Run } from "@/lib/db/schema";
import { dependentsOf } from "@/lib/deployments/dependents";
import type { Plan, PlanStep } from "@/lib/engine/types";
import { notify } from "@/lib/notifications/notify";
import { deletesMachinesOrData, doomedIds } from "./status";
import { finishRun, queueApply } from "./store";

/** Why a timer must not apply its plan without a person. */
async function hesitation(
  tx: Db,
  run: Run,
  deployment: Deployment,
  plan: Plan,
): Promise<"protection" | "dependents" | "losesData" | "policy" | undefined> {
  if (deployment.protected && deletesMachinesOrData(plan)) return "protection";
  if ((await dependentsOf(tx, deployment, doomedIds(plan))).length > 0) return "dependents";
  const losesData = ({ action, type }: PlanStep): boolean =>
    action === "replace" || (action === "delete" && KEEPABLE_TYPES.includes(type));
  if (plan.unrecorded.length > 0 || plan.steps.some(losesData)) return "losesData";
  if (run.trigger === "expiry") return undefined;
  const { findings, reasons } = await clearanceOf(tx, run, deployment);
  return findings.some(({ effect }) => effect === "block") ||
    (reasons.length > 0 && !deployment.schedule?.approved)
    ? "policy"
    : undefined;
}

/** Confirms a timer's plan, or leaves it waiting and says why. */
export async function settleTimedPlan(
  services: Services,
  tx: Db,
  run: Run,
  deployment: Deployment,
  plan: Plan,
): Promise<void> {
  const { id, teamId, deploymentId, number, trigger } = run;
  // It was extended while the plan was made.
  if (trigger === "expiry" && Number(deployment.expiresAt ?? Infinity) > Date.now())
    return finishRun(services, tx, run, { status: "discarded" });
  const cause = await hesitation(tx, run, deployment, plan);
  const about = { teamId, deploymentId, path: `/runs/${id}` };
  if (cause) return notify(services, tx, { ...about, kind: "timerWaits", params: { number, cause } });
  await queueApply(services, tx, run, { teamId });
  if (trigger === "expiry") await notify(services, tx, { ...about, kind: "expired", params: {} });
}
