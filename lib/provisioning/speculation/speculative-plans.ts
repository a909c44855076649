import { and, eq, isNull, not } from "drizzle-orm";
import * as z from "zod";
import { withinAccountLimit } from "@/lib/identity/accounts/access";
import { inTransaction, type Services } from "@/lib/identity/core/context";
import { Id, operation } from "@/lib/identity/core/operation";
import type { Share } from "@/lib/identity/core/spending";
import { accounts } from "@/lib/identity/tables";
import { isUnleased } from "@/lib/platform/db/leases";
import { AppError, found, invalid } from "@/lib/platform/errors";
import { parseId } from "@/lib/platform/input";
import type { JsonObject } from "@/lib/platform/json";
import { withoutPaths } from "@/lib/spec/references";
import type { SpeculativeResult } from "../core/speculation";
import { isAbandonedImport } from "../deployments/create-deployment";
import { checkRequest, PlanRequest } from "../deployments/plan-deployment";
import { toProposalAndFoundations } from "../deployments/proposal";
import { deployments, type Run, runs, speculativePlans } from "../tables";

/** The worker plans this. */
export interface Speculation {
  blueprintId: string;
  region: string;
  /** These are the spec's values, with its secrets. */
  values: JsonObject;
  /** Maps each path whose id is not known yet to the deployment that will have it. */
  unknown: Record<string, string>;
  lifetimeDays: number | null;
  shares: Share[];
}

export function speculationOwner(id: string): string {
  return `speculation:${id}`;
}

/** Checks a request as `planDeployment` does, and has a worker plan it. Returns the plan's id. */
export const startSpeculativePlan = operation({
  permission: "plan",
  // An id that does not exist yet is nobody's, so the relation to it is checked when the file is applied.
  relation: (ctx, { spec, unknown, ...request }) =>
    toProposalAndFoundations(ctx, { ...request, spec: withoutPaths(spec, Object.keys(unknown)) }),
  input: PlanRequest.extend({ unknown: z.record(z.string(), z.string()).default({}) }),
  async run(ctx, { unknown, ...request }): Promise<string> {
    const { teamId, userId: createdBy } = ctx.actor;
    const { name, accountId, region, blueprintId } = request;
    const { deployment, proposal, values } = await checkRequest(ctx, request, Object.keys(unknown));
    const namesake = and(
      eq(deployments.teamId, teamId),
      eq(deployments.name, name),
      isNull(deployments.removedAt),
    );
    if (!deployment && (await ctx.db.$count(deployments, and(namesake, not(isAbandonedImport)))) > 0)
      throw invalid([{ path: "name", code: "nameTaken" }]);
    const limit = ctx.settings.SLIPWAY_MAX_QUEUED_RUNS;
    const waiting = and(eq(speculativePlans.teamId, teamId), isNull(speculativePlans.result));
    if ((await ctx.db.$count(speculativePlans, waiting)) >= limit)
      throw new AppError("tooManyRuns", { params: { limit } });

    const id = crypto.randomUUID();
    const { shares, terms } = proposal;
    const speculation: Speculation = {
      blueprintId,
      region,
      values,
      unknown,
      shares,
      lifetimeDays: terms.lifetimeDays,
    };
    await inTransaction(ctx, async ({ db, jobs, vault }) => {
      await db.insert(speculativePlans).values({
        id,
        teamId,
        accountId,
        createdBy,
        name,
        deploymentId: deployment?.id,
        sealedRequest: vault.seal(JSON.stringify(speculation), speculationOwner(id)),
      });
      await jobs.enqueue(db, "speculations", { planId: id });
    });
    return id;
  },
});

export async function queueOpenSpeculations({ db, jobs }: Services): Promise<void> {
  const open = await db
    .select({ planId: speculativePlans.id })
    .from(speculativePlans)
    .where(and(isNull(speculativePlans.result), isUnleased("speculation", speculativePlans.id)));
  for (const payload of open) await jobs.enqueue(db, "speculations", payload);
}

export interface SpeculativePlanView {
  id: string;
  name: string;
  /** This is null if no deployment has the name yet. */
  deploymentId: string | null;
  sandbox: boolean;
  /** The deployment has this open run. An apply of another spec would discard it, or have to wait for it. */
  openRun: Pick<Run, "id" | "number" | "status"> | null;
  /** The result is null until a worker has made the plan. */
  result: SpeculativeResult | null;
}

export const getSpeculativePlan = operation({
  route: "GET /speculative-plans/{id}",
  summary: "Get a speculative plan with its prices, guardrails and budgets",
  permission: "read",
  withinAccounts: true,
  input: Id,
  async run({ db, actor }, planId): Promise<SpeculativePlanView> {
    const { id, name, deploymentId, result, teamId, accountId } = speculativePlans;
    const [view] = await db
      .select({
        id,
        name,
        deploymentId,
        result,
        sandbox: accounts.sandbox,
        openRun: { id: runs.id, number: runs.number, status: runs.status },
      })
      .from(speculativePlans)
      .innerJoin(accounts, eq(accounts.id, accountId))
      .leftJoin(runs, and(eq(runs.deploymentId, deploymentId), isNull(runs.finishedAt)))
      .where(and(eq(id, parseId(planId)), eq(teamId, actor.teamId), withinAccountLimit(actor, accountId)));
    return found(view);
  },
});
