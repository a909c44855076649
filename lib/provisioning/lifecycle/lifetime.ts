import { addHours, max, min } from "date-fns";
import { compact } from "es-toolkit";
import * as z from "zod";
import type { Context } from "@/lib/identity/core/context";
import { Id, operation } from "@/lib/identity/core/operation";
import { canOverrideRules } from "@/lib/identity/core/roles";
import { AppError, ifRefused } from "@/lib/platform/errors";
import { LifetimeDays } from "@/lib/platform/input";
import { toDeployment } from "../access/relations";
import { isDeployed } from "../core/deployment-status";
import { daysFromNow, expiring, GRACE_DAYS } from "../core/expiry-times";
import { isDestructive } from "../core/plan";
import { bindingOn } from "../core/policy";
import { describeTerms } from "../gate/change";
import { passGate } from "../gate/gate";
import { policyOf } from "../guardrails/team-policy";
import { lockDeployment, updateDeployment } from "../store/deployments";
import { recordChange } from "../store/notify";
import { lockOpenRun, stopRun } from "../store/runs";
import type { Deployment } from "../tables";

const EXTENSION_DAYS = 7;
/** The limit of a required expiry moves with the clock. An extension that gains less than this has gained nothing. */
const MIN_EXTENSION_HOURS = 1;

/** Also stops a destroy that the old expiry began, unless that is at work. The caller holds the lock. */
function changeLifetime(ctx: Context, deploymentId: string, changes: Partial<Deployment>): Promise<void> {
  return passGate(ctx, deploymentId, {
    describe: (ctx, deployment) => describeTerms(ctx, deployment, changes),
    async record(ctx, deployment) {
      const run = await lockOpenRun(ctx.db, deployment.id);
      const expiry = run?.trigger === "expiry";
      if (
        run?.status === "applying" &&
        (expiry || (changes.protected && run.plan?.steps.some(isDestructive)))
      )
        throw new AppError("runInProgress", { params: { number: run.number } });
      if (changes.protected && (await ctx.activityOf(ctx.db, deployment.id)).removing)
        throw new AppError("taskInProgress");
      if (run && expiry) await stopRun(ctx, run);
      await updateDeployment(
        ctx.db,
        deployment.id,
        changes,
        changes.expiresAt || changes.protected ? "expiry" : undefined,
      );
      const expiresAt = changes.expiresAt && changes.expiresAt.toISOString();
      await recordChange(ctx, deployment, "deployment.update", { expiresAt, protected: changes.protected });
    },
  });
}

export const setExpiry = operation({
  route: "PUT /deployments/{deploymentId}/expiry",
  summary: "Set the expiry",
  permission: "deploy",
  relation: toDeployment("own"),
  input: z.object({
    deploymentId: z.string(),
    days: LifetimeDays.nullable().describe("From now. Null takes the expiry away"),
  }),
  atomic: true,
  async run(ctx, { deploymentId, days }): Promise<void> {
    const { id, lifetimeDays, status } = await lockDeployment(ctx, deploymentId);
    const begun = lifetimeDays === null && isDeployed(status);
    await changeLifetime(ctx, id, {
      ...expiring(days ? daysFromNow(days) : null),
      lifetimeDays: begun ? null : days,
    });
  },
});

/** Gives the latest expiry that the guardrails let this person set. */
async function latestExpiry({ db, actor }: Context, { exemption }: Deployment): Promise<Date | undefined> {
  const { effect, days } = bindingOn(await policyOf(db, actor.teamId), actor.role, exemption).expiry;
  return days && effect !== "warn" && effect !== "off" && !canOverrideRules(actor)
    ? daysFromNow(days)
    : undefined;
}

export interface Extension {
  expiresAt: string | null;
  /** A required expiry allowed less than a week. */
  shortened: boolean;
}

export const extendExpiry = operation({
  route: "POST /deployments/{deploymentId}/extend",
  summary: "Put the expiry off by a week, or as far as a required expiry allows",
  permission: "deploy",
  relation: toDeployment("edit"),
  input: Id,
  atomic: true,
  async run(ctx, deploymentId): Promise<Extension> {
    const deployment = await lockDeployment(ctx, deploymentId);
    if (!deployment.expiresAt) return { expiresAt: null, shortened: false };
    const wanted = addHours(max([deployment.expiresAt, new Date()]), EXTENSION_DAYS * 24);
    const allowed = min(compact([wanted, await latestExpiry(ctx, deployment)]));
    // If nothing can be gained, the whole week is asked for, so that the gate names the rule that refuses it.
    const expiresAt = allowed < addHours(deployment.expiresAt, MIN_EXTENSION_HOURS) ? wanted : allowed;
    await changeLifetime(ctx, deployment.id, expiring(expiresAt));
    return { expiresAt: expiresAt.toISOString(), shortened: expiresAt < wanted };
  },
});

export const setProtection = operation({
  route: "PUT /deployments/{deploymentId}/protection",
  summary: "Turn deletion protection on or off",
  permission: "deploy",
  relation: toDeployment(({ protect }) => (protect ? "edit" : "own")),
  input: z.object({ deploymentId: z.string(), protect: z.boolean() }),
  atomic: true,
  async run(ctx, { deploymentId, protect }): Promise<void> {
    const { id, expiresAt, protected: was } = await lockDeployment(ctx, deploymentId);
    if (protect === was) return;
    // Nobody was warned while the deployment was protected, so the warning comes now, with time to act.
    const soonest = daysFromNow(GRACE_DAYS);
    const overdue = !protect && expiresAt && expiresAt < soonest;
    await changeLifetime(ctx, id, {
      protected: protect,
      ...(overdue && { expiresAt: soonest, expiryDueAt: new Date() }),
    }).catch(
      ifRefused((problem) => {
        // Where an expiry is required, protecting is for admins.
        throw problem.issues?.some(({ code }) => code === "expiryRequired")
          ? new AppError("forbidden", { params: { permission: "manageTeam" }, issues: problem.issues })
          : new AppError(problem.code, problem);
      }),
    );
  },
});

export const setTimersEndJobs = operation({
  route: "PUT /deployments/{deploymentId}/timers",
  summary: "Say whether the expiry and the schedule may end running jobs",
  permission: "deploy",
  relation: toDeployment(({ endJobs }) => (endJobs ? "own" : "edit")),
  input: z.object({ deploymentId: z.string(), endJobs: z.boolean() }),
  atomic: true,
  async run(ctx, { deploymentId, endJobs }): Promise<void> {
    const deployment = await lockDeployment(ctx, deploymentId);
    await updateDeployment(ctx.db, deployment.id, { timersEndJobs: endJobs });
    await recordChange(ctx, deployment, "deployment.update", { timersEndJobs: endJobs });
  },
});
