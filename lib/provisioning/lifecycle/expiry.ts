import { addHours, differenceInHours } from "date-fns";
import { eq } from "drizzle-orm";
import { clamp } from "es-toolkit";
import * as z from "zod";
import { asSystem, type Context, type Services } from "@/lib/identity/core/context";
import { Id, operation } from "@/lib/identity/core/operation";
import { authorize, canOverrideRules } from "@/lib/identity/core/roles";
import { AppError } from "@/lib/platform/errors";
import { LifetimeDays } from "@/lib/platform/input";
import { clearanceOf } from "@/lib/provisioning/approvals/clearance";
import { isDestructive } from "@/lib/provisioning/core/plan";
import { lockOpenRun, stopRun } from "@/lib/provisioning/store/runs";
import { toDeployment } from "../access/relations";
import { daysFromNow, expiring, GRACE_DAYS } from "../core/expiry-times";
import { bindingOn } from "../core/policy";
import { requireBudgetFor } from "../guardrails/spending";
import { policyOf } from "../guardrails/team-policy";
import { startRun } from "../runs/start-run";
import { lockDeployment, updateDeployment } from "../store/deployments";
import { notifyAbout, recordChange } from "../store/notify";
import { type Deployment, deployments } from "../tables";
import { forEachDue } from "./timer";

const EXTENSION_DAYS = 7;
const RETRY_HOURS = 1;
const REMIND_HOURS = 24;

/** The latest expiry that the guardrails let this person set without a plan. */
async function latestExpiry({ db, actor }: Context, deployment: Deployment): Promise<Date | undefined> {
  const { effect, days } = bindingOn(
    await policyOf(db, actor.teamId),
    actor.role,
    deployment.exemption,
  ).expiry;
  return days && effect !== "warn" && effect !== "off" && !canOverrideRules(actor)
    ? daysFromNow(days)
    : undefined;
}

/** A destroy that the old expiry set off ends with it. One that is at work can no longer be promised away. */
async function change(ctx: Context, deployment: Deployment, changes: Partial<Deployment>): Promise<void> {
  const { db } = ctx;
  const { id } = deployment;
  await requireBudgetFor(ctx, deployment, { ...deployment, ...changes });
  const run = await lockOpenRun(db, id);
  const expiry = run?.trigger === "expiry";
  if (run?.status === "applying" && (expiry || (changes.protected && run.plan?.steps.some(isDestructive))))
    throw new AppError("runInProgress", { params: { number: run.number } });
  if (run && expiry) await stopRun(ctx, run);
  await updateDeployment(db, id, changes);
  const expiresAt = changes.expiresAt && changes.expiresAt.toISOString();
  await recordChange(ctx, deployment, "deployment.update", { expiresAt, protected: changes.protected });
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
    const { actor } = ctx;
    const deployment = await lockDeployment(ctx, deploymentId);
    const expiresAt = days ? daysFromNow(days) : null;
    const { destructive, everyRun, expiry } = await policyOf(ctx.db, actor.teamId);
    if (Number(expiresAt ?? Infinity) > Number((await latestExpiry(ctx, deployment)) ?? Infinity)) {
      throw new AppError("guardrail", {
        issues: [{ path: "days", code: "expiryRequired", params: { limit: expiry.days ?? 0 } }],
      });
    }
    // An expiry destroys without an approval, so it must not be a way round one.
    if ((destructive || everyRun) && Number(expiresAt ?? Infinity) < Number(deployment.expiresAt ?? Infinity))
      authorize(actor, "manageTeam");
    const begun = deployment.lifetimeDays === null && ["ready", "incomplete"].includes(deployment.status);
    await change(ctx, deployment, { ...expiring(expiresAt), lifetimeDays: begun ? null : days });
  },
});

export const extendExpiry = operation({
  route: "POST /deployments/{deploymentId}/extend",
  summary: "Put the expiry off by a week",
  permission: "deploy",
  relation: toDeployment("edit"),
  input: Id,
  atomic: true,
  async run(ctx, deploymentId): Promise<void> {
    const deployment = await lockDeployment(ctx, deploymentId);
    const { expiresAt } = deployment;
    if (!expiresAt) return;
    const wanted = addHours(Math.max(+expiresAt, Date.now()), EXTENSION_DAYS * 24);
    await change(
      ctx,
      deployment,
      expiring(new Date(clamp(Number((await latestExpiry(ctx, deployment)) ?? wanted), +expiresAt, +wanted))),
    );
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
    const deployment = await lockDeployment(ctx, deploymentId);
    const { expiresAt, protected: was } = deployment;
    // It stops the expiry that a guardrail requires.
    if (protect && (await latestExpiry(ctx, deployment))) authorize(ctx.actor, "manageTeam");
    if (protect === was) return;
    // Nobody was warned while it was protected, so the warning comes now, with time to act on it.
    const soonest = daysFromNow(GRACE_DAYS);
    const overdue = !protect && expiresAt && expiresAt < soonest;
    await change(ctx, deployment, {
      protected: protect,
      ...(overdue && { expiresAt: soonest, expiryDueAt: new Date() }),
    });
  },
});

/** Warns ahead of an expiry, then destroys all but the storage, and tries again until that has worked. */
export function runExpiries(services: Services): Promise<void> {
  return forEachDue(services, "expiryDueAt", async (services, deployment, now) => {
    const { id: deploymentId, teamId, expiresAt, status, appliedRevision, ownerId } = deployment;
    const setDue = (expiryDueAt: Date | null): Promise<unknown> =>
      services.db.update(deployments).set({ expiryDueAt }).where(eq(deployments.id, deploymentId));
    if (!expiresAt || !appliedRevision || (status !== "ready" && status !== "incomplete"))
      return void (await setDue(null));
    if (expiresAt > now) {
      await setDue(expiring(expiresAt, now).expiryDueAt);
      if (deployment.protected) return;
      return notifyAbout(services, deploymentId, {
        kind: "expiresSoon",
        params: { hours: differenceInHours(expiresAt, now, { roundingMethod: "ceil" }) },
      });
    }
    await setDue(addHours(now, deployment.protected ? REMIND_HOURS : RETRY_HOURS));
    if (deployment.protected) return notifyAbout(services, deploymentId, { kind: "expiryBlocked" });
    // A plan that still waits for the same reason has been announced already.
    const open = await lockOpenRun(services.db, deploymentId);
    if (
      open?.trigger === "expiry" &&
      (await clearanceOf(services, open, deployment, "timer")).blockers.length > 0
    )
      return;
    await startRun(asSystem(services, teamId, ownerId), {
      deploymentId,
      kind: "destroy",
      revision: appliedRevision,
      keepStorage: true,
      trigger: "expiry",
    });
  });
}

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
