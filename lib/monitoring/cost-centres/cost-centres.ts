import { and, eq } from "drizzle-orm";
import { compact, omit, uniq } from "es-toolkit";
import * as z from "zod";
import { teamAccount } from "@/lib/identity/accounts/access";
import { audit } from "@/lib/identity/audit/audit";
import { inTransaction } from "@/lib/identity/core/context";
import { NoInput, operation } from "@/lib/identity/core/operation";
import { teamMember } from "@/lib/identity/teams/members";
import { dayOf } from "@/lib/platform/calendar";
import { found } from "@/lib/platform/errors";
import { DisplayName, parseId, typedNumber } from "@/lib/platform/input";
import { total } from "@/lib/platform/money";
import { lockBudgets } from "@/lib/provisioning/gate/budgets";
import { allocate, openCostCentres } from "@/lib/provisioning/store/allocations";
import { lockDeployment } from "@/lib/provisioning/store/deployments";
import { recordChange } from "@/lib/provisioning/store/notify";
import { costCentres } from "@/lib/provisioning/tables";
import { reviewBudgets } from "../budgets/budget-alerts";
import { Day } from "../costs/inputs";
import { forgetReports } from "../costs/reports";

export interface CostCentreView {
  id: string;
  name: string;
  memberIds: string[];
  closed: boolean;
}

export const listCostCentres = operation({
  route: "GET /cost-centres",
  summary: "List cost centres",
  query: "costCentres",
  permission: "read",
  input: NoInput,
  async run({ db, actor }): Promise<CostCentreView[]> {
    const rows = await db
      .select()
      .from(costCentres)
      .where(eq(costCentres.teamId, actor.teamId))
      .orderBy(costCentres.name);
    return rows.map(({ id, name, memberIds, closedAt }) => ({
      id,
      name,
      memberIds,
      closed: closedAt !== null,
    }));
  },
});

/** None is ever removed, because past spend points at it. */
export const saveCostCentre = operation({
  route: "PUT /cost-centres",
  summary: "Add a cost centre or, with its id, change it",
  permission: "manageBudgets",
  input: z.object({
    id: z.string().optional(),
    name: DisplayName,
    memberIds: z
      .array(z.string())
      .max(500)
      .optional()
      .describe("The people whose new deployments and jobs go to it. Closing it without this keeps them"),
    closed: z.boolean().default(false).describe("Nothing new can be assigned to it"),
  }),
  atomic: true,
  async run({ db, actor }, { id, name, memberIds, closed }): Promise<{ id: string }> {
    const { teamId } = actor;
    for (const userId of memberIds ?? []) await teamMember(db, teamId, userId);
    const values = { name, memberIds: uniq(memberIds ?? []), closedAt: closed ? new Date() : null };
    const [saved] = await (id
      ? db
          .update(costCentres)
          // Out of every cost centre, its members could spend without a limit.
          .set(closed && !memberIds ? omit(values, ["memberIds"]) : values)
          .where(and(eq(costCentres.id, parseId(id)), eq(costCentres.teamId, teamId)))
          .returning()
      : db
          .insert(costCentres)
          .values({ ...values, teamId })
          .returning());
    await forgetReports(db, teamId, "costCentre");
    await audit(db, actor, "costCentre.save", found(saved).id, { name, memberIds, closed });
    return { id: found(saved).id };
  },
});

const Assignment = z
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
  })
  .refine(
    ({ deploymentId, resourceId, accountId }) => compact([deploymentId, resourceId, accountId]).length === 1,
    { path: ["deploymentId"], error: "oneSubject" },
  )
  .refine(({ shares }) => Number(total(shares.map(({ percent }) => percent))) <= 100, {
    path: ["shares"],
    error: "overHundred",
  });

export const assignSpend = operation({
  route: "PUT /allocations",
  summary: "Say which cost centres some spend goes to, from a day on",
  permission: "manageBudgets",
  input: Assignment,
  async run(
    ctx,
    { deploymentId, resourceId, accountId, since = dayOf(new Date()), ...request },
  ): Promise<void> {
    const { teamId } = ctx.actor;
    await inTransaction(ctx, async (ctx) => {
      const deployment = deploymentId ? await lockDeployment(ctx, deploymentId) : undefined;
      const account = accountId ? await teamAccount(ctx.db, teamId, accountId) : undefined;
      await lockBudgets(ctx.db, teamId);
      const centres = await openCostCentres(ctx.db, teamId);
      const shares = request.shares.map(({ costCentreId, percent }) => ({
        costCentreId,
        percent: String(percent),
        name: found(centres.find(({ id }) => id === costCentreId)).name,
      }));
      await allocate(ctx, found(deployment?.id ?? account?.id ?? resourceId), shares, since);
      await forgetReports(ctx.db, teamId, "costCentre");
      const details = { name: resourceId, since, shares };
      await (deployment
        ? recordChange(ctx, deployment, "costCentre.assign", details)
        : audit(ctx.db, ctx.actor, "costCentre.assign", account?.id ?? teamId, details));
    });
    await reviewBudgets(ctx, teamId);
  },
});
