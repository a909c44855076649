import { and, desc, eq, getTableColumns, ne, sql } from "drizzle-orm";
import { compact, groupBy, pick } from "es-toolkit";
import * as z from "zod";
import { teamAccount } from "@/lib/identity/accounts/access";
import { audit } from "@/lib/identity/audit/audit";
import { type Context, inTransaction } from "@/lib/identity/core/context";
import { operation } from "@/lib/identity/core/operation";
import { dayOf } from "@/lib/platform/calendar";
import { rowsWhere } from "@/lib/platform/db/rows";
import { found, invalid } from "@/lib/platform/errors";
import { typedNumber } from "@/lib/platform/input";
import { total } from "@/lib/platform/money";
import { lockBudgets } from "@/lib/provisioning/gate/budgets";
import { allocate, type NamedShare, nextChangeAfter, sharesOf } from "@/lib/provisioning/store/allocations";
import { lockDeployment } from "@/lib/provisioning/store/deployments";
import { recordChange } from "@/lib/provisioning/store/notify";
import { allocations, costCentres } from "@/lib/provisioning/tables";
import { reviewBudgets } from "../budgets/budget-alerts";
import { Day } from "../costs/inputs";
import { forgetReports } from "../costs/reports";

const AssignmentRequest = z
  .object({
    deploymentId: z.string().optional(),
    resourceId: z
      .string()
      .min(1)
      .max(512)
      .optional()
      .describe("For a line of the bill that matches no deployment"),
    accountId: z.string().optional().describe("For all other such lines of an account"),
    shares: z
      .array(
        z.object({
          costCentreId: z.string(),
          percent: typedNumber(z.number().min(0.01).max(100)).default(100),
        }),
      )
      .max(20),
    since: Day.optional().describe("By default, today"),
    replaceLater: z.boolean().default(false).describe("By default, it ends where a later assignment starts"),
  })
  .refine(
    ({ deploymentId, resourceId, accountId }) => compact([deploymentId, resourceId, accountId]).length === 1,
    { path: ["deploymentId"], error: "oneSubject" },
  )
  .refine(({ shares }) => Number(total(shares.map(({ percent }) => percent))) <= 100, {
    path: ["shares"],
    error: "overHundred",
  });

export interface Assignment {
  kind: "deployment" | "account" | "resource";
  /** This is the id of the deployment, account or resource. */
  subject: string;
  since: string;
  /** This is the first day on which the assignment no longer holds. */
  until: string | null;
  shares: NamedShare[];
}

export const listAssignments = operation({
  route: "GET /allocations",
  summary: "List which cost centres spend goes to, and from when to when",
  permission: "read",
  input: z.object({
    subject: z
      .string()
      .max(512)
      .optional()
      .describe("By default, every account and resource, but no deployment"),
  }),
  async run({ db, actor }, { subject }): Promise<Assignment[]> {
    const kind = sql<Assignment["kind"]>`case
      when ${allocations.subject} in (select id::text from deployments where team_id = ${actor.teamId}) then 'deployment'
      when ${allocations.subject} in (select id::text from accounts where team_id = ${actor.teamId}) then 'account'
      else 'resource' end`;
    const rows = await db
      .select({
        ...pick(getTableColumns(allocations), ["subject", "since", "until", "percent"]),
        kind,
        costCentreId: costCentres.id,
        name: costCentres.name,
      })
      .from(allocations)
      .innerJoin(costCentres, eq(costCentres.id, allocations.costCentreId))
      .where(
        and(
          eq(allocations.teamId, actor.teamId),
          subject ? eq(allocations.subject, subject) : ne(kind, "deployment"),
        ),
      )
      .orderBy(allocations.subject, allocations.since, desc(allocations.percent), costCentres.name);
    return Object.values(groupBy(rows, ({ subject, since }) => `${since} ${subject}`)).map((period) => ({
      ...pick(found(period[0]), ["kind", "subject", "since", "until"]),
      shares: period.map((row) => pick(row, ["costCentreId", "percent", "name"])),
    }));
  },
});

/** A closed cost centre may keep the share that it has on that day, so that the others can still be changed. */
async function namedShares(
  { db, actor: { teamId } }: Context,
  subject: string,
  { shares, since }: Pick<z.output<typeof AssignmentRequest>, "shares"> & { since: string },
): Promise<NamedShare[]> {
  const centres = await rowsWhere(db, costCentres, eq(costCentres.teamId, teamId));
  const present = await sharesOf(db, teamId, subject, since);
  return shares.map(({ costCentreId, percent }, index) => {
    const { name, closedAt } = found(centres.find(({ id }) => id === costCentreId));
    const sumIn = (all: { costCentreId: string | null; percent: string | number }[]): number =>
      Number(total(all.map((share) => (share.costCentreId === costCentreId ? share.percent : 0))));
    if (closedAt && sumIn(shares) > sumIn(present))
      throw invalid([{ path: `shares.${index}.percent`, code: "costCentreClosed", params: { name } }]);
    return { costCentreId, percent: String(percent), name };
  });
}

export const assignSpend = operation({
  route: "PUT /allocations",
  summary: "Say which cost centres some spend goes to, from a day on",
  permission: "manageBudgets",
  input: AssignmentRequest,
  async run(
    ctx,
    { deploymentId, resourceId, accountId, since = dayOf(new Date()), replaceLater, ...request },
  ): Promise<Pick<Assignment, "until">> {
    const { teamId } = ctx.actor;
    const until = await inTransaction(ctx, async (ctx) => {
      const deployment = deploymentId ? await lockDeployment(ctx, deploymentId) : undefined;
      const account = accountId ? await teamAccount(ctx.db, teamId, accountId) : undefined;
      const subject = found(deployment?.id ?? account?.id ?? resourceId);
      await lockBudgets(ctx.db, teamId);
      const shares = await namedShares(ctx, subject, { ...request, since });
      const until = replaceLater ? null : await nextChangeAfter(ctx, subject, since);
      await allocate(ctx, subject, shares, since, until);
      await forgetReports(ctx.db, teamId, "costCentre");
      const details = { name: resourceId, since, until, shares: shares.map((share) => ({ ...share })) };
      await (deployment
        ? recordChange(ctx, deployment, "costCentre.assign", details)
        : audit(ctx.db, ctx.actor, "costCentre.assign", account?.id ?? teamId, details));
      return until;
    });
    await reviewBudgets(ctx, teamId);
    return { until };
  },
});
