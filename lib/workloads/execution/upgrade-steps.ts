import { eq } from "drizzle-orm";
import type { CloudTask } from "@/lib/clouds/controls";
import { type Context, inTransaction, type Services } from "@/lib/identity/core/context";
import { rowWhere } from "@/lib/platform/db/rows";
import { AppError, type ErrorCode, found, ifRefused, isAppError } from "@/lib/platform/errors";
import { requireRelation } from "@/lib/provisioning/access/relations";
import { startRun } from "@/lib/provisioning/runs/start-run";
import { lockDeployment, teamDeployment } from "@/lib/provisioning/store/deployments";
import { saveRevision, specWithSecrets } from "@/lib/provisioning/store/revisions";
import { lockOpenRun, teamRun } from "@/lib/provisioning/store/runs";
import { ANSWER_LOST } from "../core/cloud-calls";
import type { Upgrade, UpgradeStep } from "../core/upgrade";
import { poolRoll } from "../nodes/roll";
import { nodesBehind, upgradedSpec } from "../nodes/upgrade";
import { readyWorkload, supported } from "../store/open-workload";
import { nodeTasks } from "../tables";
import { requireNoTask, updateTask } from "../tasks/tasks";
import { actOnStandingApproval, onBehalfOf } from "./standing-approval";
import type { Progress, Step } from "./step";

/** These refusals pass by themselves, so the step is tried again. Any other ends the upgrade. */
const PASSING: ErrorCode[] = ["cloudError", "runInProgress", "taskInProgress", "throttled"];

interface Turn extends Step {
  /** This acts with the present role of whoever asked for the upgrade. */
  ctx: Context;
  upgrade: Upgrade;
  /** Stores that the step is about to call the cloud. */
  calling(): Promise<unknown>;
  /** Stores that the step has started something, or had nothing to start. It belongs in the transaction that starts it. */
  started(ctx: Context, id: string | undefined): Promise<void>;
}

/** The run has a standing approval, because the gate has cleared this very spec with the upgrade. */
function startControlPlane({ ctx, workload, upgrade, started }: Turn): Promise<void> {
  const { blueprint, revision: base } = workload;
  return inTransaction(ctx, async (ctx) => {
    const { id: deploymentId, appliedRevision, status } = await lockDeployment(ctx, workload.deployment.id);
    if (appliedRevision !== upgrade.revision || status !== "ready") throw new AppError("editConflict");
    const open = await lockOpenRun(ctx.db, deploymentId);
    if (open) throw new AppError("runInProgress", { params: { number: open.number } });
    const spec = upgradedSpec(workload, specWithSecrets(ctx.vault, blueprint, base), upgrade.version);
    const revision = await saveRevision(ctx, deploymentId, blueprint, spec, base);
    const standing = { revision };
    await started(
      ctx,
      (await startRun(ctx, { deploymentId, kind: "deploy", revision, trigger: "upgrade", standing })).runId,
    );
  });
}

/** A roll passes the pool's own gate. The upgrade's approval stands for it, since it leaves the pool as it was. */
async function startRoll({ ctx, upgrade, started }: Turn, deploymentId: string): Promise<void> {
  const pool = await readyWorkload(ctx, deploymentId);
  await requireRelation(ctx, pool.deployment, "edit");
  const present = await pool.controls.nodes();
  const behind = await nodesBehind(pool, present, upgrade.version);
  if (behind.length === 0) return started(ctx, undefined);
  const action = await poolRoll(ctx, pool, behind, present, upgrade.rolling);
  const id = crypto.randomUUID();
  await actOnStandingApproval(
    ctx,
    pool.deployment,
    { ...action, task: action.task && { ...action.task, id }, store: (ctx) => started(ctx, id) },
    { nameTyped: upgrade.protectedIds.includes(deploymentId) },
  );
}

/** The call is on record before it is made, so that it is made at most once. */
async function startInPlace(
  { ctx, workload, present, upgrade, calling, started }: Turn,
  { poolId, deploymentId, kind, name }: UpgradeStep & { kind: "inPlace" },
): Promise<void> {
  if (deploymentId) {
    await requireRelation(ctx, await teamDeployment(ctx, deploymentId), "edit");
    await requireNoTask(ctx.db, deploymentId);
  }
  const own = present.filter(({ group }) => group === poolId);
  if ((await nodesBehind(workload, own, upgrade.version)).length === 0) return started(ctx, undefined);
  await calling();
  const id = await supported(workload.controls.upgrades)
    .upgradePool(poolId, upgrade.version)
    .catch(
      ifRefused(({ code, params }) => {
        throw new AppError("upgradeStepFailed", {
          params: { step: kind, name, message: params?.message ?? code },
        });
      }),
    );
  return started(ctx, id);
}

async function start(turn: Turn, step: UpgradeStep): Promise<void> {
  const { ctx, workload, started } = turn;
  await requireRelation(ctx, workload.deployment, "edit");
  switch (step.kind) {
    case "check":
      return started(ctx, found(await supported(workload.controls.upgrades).startCheck()));
    case "controlPlane":
      return startControlPlane(turn);
    case "roll":
      return startRoll(turn, step.deploymentId);
    case "inPlace":
      return startInPlace(turn, step);
  }
}

async function outcomeOf(
  { ctx, workload: { controls } }: Turn,
  { kind }: UpgradeStep,
  id: string,
): Promise<CloudTask> {
  if (kind === "check") return supported(controls.upgradeCheck)(id);
  if (kind === "inPlace") return supported(controls.task)(id);
  if (kind === "controlPlane") {
    const { status, finishedAt, failure } = await teamRun(ctx, id);
    return {
      state: !finishedAt ? "running" : status === "succeeded" ? status : "failed",
      message: failure?.message,
    };
  }
  const { finishedAt, state } = found(await rowWhere(ctx.db, nodeTasks, eq(nodeTasks.id, id)));
  return { state: !finishedAt ? "running" : state === "stopped" ? "stopped" : "succeeded" };
}

/** Starts the upgrade's next step, or looks at the one that runs. Stopping the upgrade leaves that one to finish. */
export async function stepUpgrade(services: Services, step: Step): Promise<Progress> {
  const upgrade = found(step.task.upgrade ?? undefined);
  const next = upgrade.steps.find(({ state }) => state !== "done");
  if (!next || step.task.state === "stopped") return { over: true };
  const after = (changes: Pick<UpgradeStep, "state" | "startedId">): Upgrade => ({
    ...upgrade,
    steps: upgrade.steps.map((one) => (one === next ? { ...one, ...changes } : one)),
  });
  const ctx = await onBehalfOf(services, step.workload.deployment.teamId, step.task.createdBy);
  const turn: Turn = {
    ...step,
    upgrade,
    ctx,
    calling: () => updateTask(ctx.db, step.task, { upgrade: after({ state: "running" }) }),
    async started({ db }, startedId) {
      await updateTask(db, step.task, {
        upgrade: after({ state: startedId ? "running" : "done", startedId }),
      });
    },
  };

  if (!next.startedId && next.state === "running") return { failure: ANSWER_LOST };
  if (!next.startedId)
    return start(turn, next).then(
      () => ({}),
      (error) =>
        isAppError(error) && !PASSING.includes(error.problem.code)
          ? { failure: error.problem }
          : Promise.reject(error),
    );
  const { state, message = "" } = await outcomeOf(turn, next, next.startedId);
  if (state === "running") return {};
  if (state === "succeeded") return { upgrade: after({ state: "done", startedId: next.startedId }) };
  const params = { step: next.kind, name: "name" in next ? next.name : "", message };
  return { failure: { code: "upgradeStepFailed", params } };
}
