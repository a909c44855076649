import { addHours, differenceInHours, subHours } from "date-fns";
import { eq } from "drizzle-orm";
import { clamp } from "es-toolkit";
import * as z from "zod";
import { audit } from "@/lib/audit/audit";
import type { Context, Services } from "@/lib/context";
import type { Db } from "@/lib/db/connection";
import { type Deployment, deployments } from "@/lib/db/schema";
import { teamDeployment, updateDeployment } from "@/lib/deployments/store";
import { AppError } from "@/lib/errors";
import { policyOf } from "@/lib/guardrails/store";
import { LifetimeDays, parseInput } from "@/lib/input";
import { notify } from "@/lib/notifications/notify";
import { startRun } from "@/lib/runs/start-run";
import { type Actor, authorize, governs } from "@/lib/teams/roles";
import { asTimer, forEachDue } from "./timer";

const WARN_HOURS_BEFORE = [72, 24, 1];
const EXTENSION_DAYS = 7;
const RETRY_HOURS = 1;
const REMIND_HOURS = 24;

export const ExpiryRequest = z.object({
  deploymentId: z.string(),
  days: LifetimeDays.nullable().describe("From now. Null takes the expiry away"),
});
export const ProtectionRequest = z.object({ deploymentId: z.string(), protect: z.boolean() });

/** The columns for an expiry, with the next moment at which its timer has something to do. */
export function expiring(
  expiresAt: Date | null,
  now = new Date(),
): Pick<Deployment, "expiresAt" | "expiryDueAt"> {
  return {
    expiresAt,
    expiryDueAt:
      expiresAt &&
      (WARN_HOURS_BEFORE.map((hours) => subHours(expiresAt, hours)).find((time) => time > now) ?? expiresAt),
  };
}

/** The latest expiry that the guardrails let this person set without a plan. */
async function latestExpiry(tx: Db, actor: Actor): Promise<Date | undefined> {
  const { effect, days } = (await policyOf(tx, actor.teamId)).expiry;
  return days && effect !== "warn" && !governs(actor) ? addHours(new Date(), days * 24) : undefined;
}

async function change(
  ctx: Context,
  deploymentId: unknown,
  changesOf: (tx: Db, deployment: Deployment) => Promise<Partial<Deployment>>,
): Promise<void> {
  await ctx.db.transaction(async (tx) => {
    const deployment = await teamDeployment(tx, ctx.actor.teamId, deploymentId);
    const changes = await changesOf(tx, deployment);
    await updateDeployment(tx, deployment.id, changes);
    await audit(tx, ctx.actor, "deployment.update", deployment.id, {
      expiresAt: changes.expiresAt && changes.expiresAt.toISOString(),
      protected: changes.protected,
    });
  });
}

export async function setExpiry(ctx: Context, raw: unknown): Promise<void> {
  const { actor } = ctx;
  authorize(actor, "deploy");
  const { deploymentId, days } = parseInput(ExpiryRequest, raw);
  await change(ctx, deploymentId, async (tx, deployment) => {
    const expiresAt = days ? addHours(new Date(), days * 24) : null;
    const { destructive, everyRun, expiry } = await policyOf(tx, actor.teamId);
    if (Number(expiresAt ?? Infinity) > Number((await latestExpiry(tx, actor)) ?? Infinity)) {
      throw new AppError("guardrail", {
        issues: [{ path: "days", code: "expiryRequired", params: { limit: expiry.days ?? 0 } }],
      });
    }
    // An expiry destroys without an approval, so it must not be a way round one.
    if ((destructive || everyRun) && Number(expiresAt ?? Infinity) < Number(deployment.expiresAt ?? Infinity))
      authorize(actor, "manageTeam");
    return expiring(expiresAt);
  });
}

export async function extendExpiry(ctx: Context, deploymentId: unknown): Promise<void> {
  authorize(ctx.actor, "deploy");
  await change(ctx, deploymentId, async (tx, { expiresAt }) => {
    if (!expiresAt) return {};
    const wanted = addHours(Math.max(+expiresAt, Date.now()), EXTENSION_DAYS * 24);
    return expiring(
      new Date(clamp(Number((await latestExpiry(tx, ctx.actor)) ?? wanted), +expiresAt, +wanted)),
    );
  });
}

export async function setProtection(ctx: Context, raw: unknown): Promise<void> {
  authorize(ctx.actor, "deploy");
  const { deploymentId, protect } = parseInput(ProtectionRequest, raw);
  await change(ctx, deploymentId, async (tx, { expiresAt }) => {
    // It stops the expiry that a guardrail requires.
    if (protect && (await latestExpiry(tx, ctx.actor))) authorize(ctx.actor, "manageTeam");
    return { protected: protect, expiryDueAt: expiring(expiresAt).expiryDueAt };
  });
}

/** Warns ahead of an expiry, then destroys all but the storage, and tries again until that has worked. */
export function runExpiries(services: Services): Promise<void> {
  return forEachDue(services, "expiryDueAt", async (tx, deployment, now) => {
    const { id: deploymentId, teamId, expiresAt, status, appliedRevision, createdBy } = deployment;
    const setDue = (expiryDueAt: Date | null): Promise<unknown> =>
      tx.update(deployments).set({ expiryDueAt }).where(eq(deployments.id, deploymentId));
    const tell = (kind: "expiresSoon" | "expiryBlocked", params = {}): Promise<void> =>
      notify(services, tx, { teamId, deploymentId, kind, params, path: `/deployments/${deploymentId}` });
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
