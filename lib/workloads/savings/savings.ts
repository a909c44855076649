import { subHours } from "date-fns";
import { and, eq, gt, isNotNull, isNull, lte, ne, notExists, or, type SQL, sql } from "drizzle-orm";
import { pick, sortBy } from "es-toolkit";
import * as z from "zod";
import { audit } from "@/lib/identity/audit/audit";
import type { Context } from "@/lib/identity/core/context";
import { Id, operation } from "@/lib/identity/core/operation";
import { authorize } from "@/lib/identity/core/roles";
import { accounts, users } from "@/lib/identity/tables";
import { type ExchangeRate, exchangeRatesOf, rateInto } from "@/lib/monitoring/costs/exchange";
import { dayOf } from "@/lib/platform/calendar";
import { nodes } from "@/lib/monitoring/tables";
import type { Db } from "@/lib/platform/db/connection";
import { rowWhere } from "@/lib/platform/db/rows";
import { AppError, found } from "@/lib/platform/errors";
import { parseId } from "@/lib/platform/input";
import { requireRelation } from "@/lib/provisioning/access/relations";
import { editDeployment } from "@/lib/provisioning/deployments/edit-deployment";
import { planDestroy } from "@/lib/provisioning/deployments/plan-destroy";
import type { StartedRun } from "@/lib/provisioning/runs/start-run";
import { teamDeployment } from "@/lib/provisioning/store/deployments";
import { deployments } from "@/lib/provisioning/tables";
import type { Offer, SavingAction } from "../core/savings";
import { savings, type StoredSaving } from "../tables";
import { UNUSED_HOURS } from "./review-savings";

const MAX_LISTED = 500;

export interface SavingView extends Omit<Offer, "subject" | "revision" | "action"> {
  savingId: string;
  /** A plan would do this. If it is null, `noAction` says why there is none. */
  action: SavingAction["kind"] | null;
  account: string;
  sandbox: boolean;
  /** The saving has held since this time. */
  since: string | undefined;
  quotedAt: string;
  /** This is the name of whoever dismissed it. */
  dismissedBy: string | null;
}

/** An offer for a deployment holds only for the revision that it was found in. Idle nodes are released only while all still idle. */
function holds(db: Db): SQL | undefined {
  const busy = db
    .select({ id: nodes.id })
    .from(nodes)
    .where(
      and(
        eq(nodes.deploymentId, savings.deploymentId),
        isNull(nodes.goneAt),
        eq(nodes.service, false),
        or(isNull(nodes.idleSince), gt(nodes.idleSince, savings.since)),
      ),
    );
  return and(
    or(ne(savings.kind, "idle"), isNull(savings.action), notExists(busy)),
    isNull(savings.takenAt),
    isNotNull(savings.since),
    isNull(accounts.removedAt),
    sql`case when ${savings.kind} = 'unused' then ${lte(savings.since, subHours(new Date(), UNUSED_HOURS))}
      else ${deployments.liveRevision} = ${savings.revision} and ${deployments.status} = 'ready' and ${deployments.removedAt} is null end`,
  );
}

/** Amounts are compared at the team's exchange rates. A currency that has none is listed apart. */
function byAmount(views: SavingView[], rates: ExchangeRate[]): SavingView[] {
  const into = rates[0]?.into ?? "";
  const ranked = views.map((view) => {
    const { currency, sandbox, monthly } = view;
    const rate =
      currency && rateInto({ currency: into, sandbox, converted: true }, currency, dayOf(new Date()), rates);
    return {
      view,
      sandbox,
      unknown: !monthly,
      listedIn: rate ? "" : currency,
      rank: -Number(monthly) * Number(rate ?? 1),
    };
  });
  return sortBy(ranked, ["sandbox", "unknown", "listedIn", "rank"]).map(({ view }) => view);
}

export const listSavings = operation({
  route: "GET /savings",
  summary: "List the savings on offer, largest first",
  permission: "read",
  input: z.object({ dismissed: z.boolean().default(false) }),
  async run({ db, actor }, { dismissed }): Promise<SavingView[]> {
    const rows = await db
      .select({ saving: savings, account: accounts.name, sandbox: accounts.sandbox, dismissedBy: users.name })
      .from(savings)
      .innerJoin(accounts, eq(accounts.id, savings.accountId))
      .leftJoin(deployments, eq(deployments.id, savings.deploymentId))
      .leftJoin(users, eq(users.id, savings.dismissedBy))
      .where(
        and(
          eq(savings.teamId, actor.teamId),
          holds(db),
          (dismissed ? isNotNull : isNull)(savings.dismissedBy),
        ),
      )
      .orderBy(accounts.sandbox, sql`${savings.monthly} desc nulls last`, savings.name)
      .limit(MAX_LISTED);
    const views = rows.map(({ saving, ...rest }) => ({
      ...rest,
      ...pick(saving, [
        "kind",
        "name",
        "deploymentId",
        "evidence",
        "noAction",
        "warnings",
        "monthly",
        "currency",
      ]),
      savingId: saving.id,
      action: saving.action?.kind ?? null,
      since: saving.since?.toISOString(),
      quotedAt: saving.quotedAt.toISOString(),
    }));
    return byAmount(views, await exchangeRatesOf(db, actor.teamId));
  },
});

async function teamSaving({ db, actor }: Context, id: string): Promise<StoredSaving> {
  return found(await rowWhere(db, savings, eq(savings.id, parseId(id)), eq(savings.teamId, actor.teamId)));
}

/** A saving needs Edit on its deployment, or an operator if it has none. */
async function toSaving(ctx: Context, input: string | { savingId: string }): Promise<void> {
  const { deploymentId } = await teamSaving(ctx, typeof input === "string" ? input : input.savingId);
  if (deploymentId) await requireRelation(ctx, await teamDeployment(ctx, deploymentId), "edit");
  else authorize(ctx.actor, "operate");
}

export const planSaving = operation({
  route: "POST /savings/{savingId}/plan",
  summary: "Plan a saving's action",
  permission: "deploy",
  relation: toSaving,
  input: Id,
  async run(ctx, savingId): Promise<StartedRun> {
    const { id, action, deploymentId } = await teamSaving(ctx, savingId);
    const [holding] = await ctx.db
      .select({ id: savings.id })
      .from(savings)
      .innerJoin(accounts, eq(accounts.id, savings.accountId))
      .innerJoin(deployments, eq(deployments.id, savings.deploymentId))
      .where(and(eq(savings.id, id), holds(ctx.db)));
    if (!action || !deploymentId || !holding) throw new AppError("noAction");
    const started = await (action.kind === "edit"
      ? editDeployment(ctx, { deploymentId, spec: action.fields })
      : planDestroy(ctx, { deploymentId, keepStorage: true }));
    await ctx.db.update(savings).set({ runId: started.runId }).where(eq(savings.id, id));
    return started;
  },
});

export const setSavingDismissed = operation({
  route: "PATCH /savings/{savingId}",
  summary: "Dismiss a saving, or bring it back",
  permission: "deploy",
  relation: toSaving,
  input: z.object({ savingId: z.string(), dismissed: z.boolean() }),
  atomic: true,
  async run(ctx, { savingId, dismissed }): Promise<void> {
    const { db, actor } = ctx;
    const { id, kind, name, deploymentId } = await teamSaving(ctx, savingId);
    await db
      .update(savings)
      .set({ dismissedBy: dismissed ? actor.userId : null })
      .where(eq(savings.id, id));
    await audit(db, actor, dismissed ? "saving.dismiss" : "saving.restore", deploymentId ?? id, {
      kind,
      name,
    });
  },
});
