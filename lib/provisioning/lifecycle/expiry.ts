import { addHours, differenceInHours } from "date-fns";
import { eq } from "drizzle-orm";
import { clamp } from "es-toolkit";
import * as z from "zod";
import { audit } from "@/lib/identity/audit/audit";
import { asTimer, type Context, type Services } from "@/lib/identity/core/context";
import { Id, operation } from "@/lib/identity/core/operation";
import { type Actor, authorize, canOverrideRules } from "@/lib/identity/core/roles";
import type { Db } from "@/lib/platform/db/connection";
import { AppError } from "@/lib/platform/errors";
import { LifetimeDays } from "@/lib/platform/input";
import { expiring } from "../core/expiry-times";
import { policyOf } from "../guardrails/team-policy";
import { startRun } from "../runs/start-run";
import { lockDeployment, updateDeployment } from "../store/deployments";
import { notifyAbout } from "../store/notify";
import { type Deployment, deployments } from "../tables";
import { forEachDue } from "./timer";

const EXTENSION_DAYS = 7;
const RETRY_HOURS = 1;
const REMIND_HOURS = 24;

/** The latest expiry that the guardrails let this person set without a plan. */
async function latestExpiry(tx: Db, actor: Actor): Promise<Date | undefined> {
  const { effect, days } = (await policyOf(tx, actor.teamId)).expiry;
  return days && effect !== "warn" && !canOverrideRules(actor) ? addHours(new Date(), days * 24) : undefined;
}

async function change(
  ctx: Context,
  deploymentId: string,
  changesOf: (tx: Db, deployment: Deployment) => Promise<Partial<Deployment>>,
): Promise<void> {
  await ctx.db.transaction(async (tx) => {
    const deployment = await lockDeployment(tx, ctx.actor.teamId, deploymentId);
    const changes = await changesOf(tx, deployment);
    await updateDeployment(tx, deployment.id, changes);
    await audit(tx, ctx.actor, "deployment.update", deployment.id, {
      expiresAt: changes.expiresAt && changes.expiresAt.toISOString(),
      protected: changes.protected,
    });
  });
}

export const setExpiry = operation({
  route: "PUT /deployments/{deploymentId}/expiry",
  summary: "Set the expiry",
  permission: "deploy",
  input: z.object({
    deploymentId: z.string(),
    days: LifetimeDays.nullable().describe("From now. Null takes the expiry away"),
  }),
  async run(ctx, { deploymentId, days }): Promise<void> {
    const { actor } = ctx;
    await change(ctx, deploymentId, async (tx, deployment) => {
      const expiresAt = days ? addHours(new Date(), days * 24) : null;
      const { destructive, everyRun, expiry } = await policyOf(tx, actor.teamId);
      if (Number(expiresAt ?? Infinity) > Number((await latestExpiry(tx, actor)) ?? Infinity)) {
        throw new AppError("guardrail", {
          issues: [{ path: "days", code: "expiryRequired", params: { limit: expiry.days ?? 0 } }],
        });
      }
      // An expiry destroys without an approval, so it must not be a way round one.
      if (
        (destructive || everyRun) &&
        Number(expiresAt ?? Infinity) < Number(deployment.expiresAt ?? Infinity)
      )
        authorize(actor, "manageTeam");
      return expiring(expiresAt);
    });
  },
});

export const extendExpiry = operation({
  route: "POST /deployments/{deploymentId}/extend",
  summary: "Put the expiry off by a week",
  permission: "deploy",
  input: Id,
  async run(ctx, deploymentId): Promise<void> {
    await change(ctx, deploymentId, async (tx, { expiresAt }) => {
      if (!expiresAt) return {};
      const wanted = addHours(Math.max(+expiresAt, Date.now()), EXTENSION_DAYS * 24);
      return expiring(
        new Date(clamp(Number((await latestExpiry(tx, ctx.actor)) ?? wanted), +expiresAt, +wanted)),
      );
    });
  },
});

export const setProtection = operation({
  route: "PUT /deployments/{deploymentId}/protection",
  summary: "Turn deletion protection on or off",
  permission: "deploy",
  input: z.object({ deploymentId: z.string(), protect: z.boolean() }),
  async run(ctx, { deploymentId, protect }): Promise<void> {
    await change(ctx, deploymentId, async (tx, { expiresAt }) => {
      // It stops the expiry that a guardrail requires.
      if (protect && (await latestExpiry(tx, ctx.actor))) authorize(ctx.actor, "manageTeam");
      return { protected: protect, expiryDueAt: expiring(expiresAt).expiryDueAt };
    });
  },
});

/** Warns ahead of an expiry, then destroys all but the storage, and tries again until that has worked. */
export function runExpiries(services: Services): Promise<void> {
  return forEachDue(services, "expiryDueAt", async (tx, deployment, now) => {
    const { id: deploymentId, teamId, expiresAt, status, appliedRevision, createdBy } = deployment;
    const setDue = (expiryDueAt: Date | null): Promise<unknown> =>
      tx.update(deployments).set({ expiryDueAt }).where(eq(deployments.id, deploymentId));
    const tell = (kind: "expiresSoon" | "expiryBlocked", params = {}): Promise<void> =>
      notifyAbout(services, tx, { teamId, deploymentId, kind, params, path: `/deployments/${deploymentId}` });
    if (!expiresAt || !appliedRevision || (status !== "ready" && status !== "incomplete"))
      return void (await setDue(null));
    if (expiresAt > now) {
      await setDue(expiring(expiresAt, now).expiryDueAt);
      return tell("expiresSoon", { hours: differenceInHours(expiresAt, now, { roundingMethod: "ceil" }) });
    }
    await setDue(addHours(now, deployment.protected ? REMIND_HOURS : RETRY_HOURS));
    if (deployment.protected) return tell("expiryBlocked");
    await startRun(asTimer(services, teamId, createdBy), tx, {
      deploymentId,
      kind: "destroy",
      revision: appliedRevision,
      keepStorage: true,
      trigger: "expiry",
    });
  });
}
