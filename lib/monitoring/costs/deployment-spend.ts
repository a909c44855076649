import { sql } from "drizzle-orm";
import { Id, operation } from "@/lib/identity/core/operation";
import { dayOf, daysOfMonth, monthOf, shiftDay, shiftMonth } from "@/lib/platform/calendar";
import { sumOf } from "@/lib/platform/db/rows";
import { teamDeployment } from "@/lib/provisioning/store/deployments";

/** A day's bill has settled two days later. */
const SETTLED_DAYS = { from: -31, to: -2 };

export interface DeploymentSpend {
  currency: string;
  /** This much has been billed so far in this calendar month. */
  thisMonth: string;
  lastMonth: string;
  /** This compares the estimate with the bill, over those of the last 30 settled days that have both. */
  accuracy: { days: number; estimated: string; billed: string } | null;
}

export const getDeploymentSpend = operation({
  route: "GET /deployments/{deploymentId}/spend",
  summary: "Get a deployment's bills of this month and the last, in each currency",
  permission: "read",
  input: Id,
  async run(ctx, deploymentId): Promise<DeploymentSpend[]> {
    const { id } = await teamDeployment(ctx, deploymentId);
    const today = dayOf(new Date());
    const lastMonth = daysOfMonth(shiftMonth(monthOf(today), -1));
    const [from, to] = [shiftDay(today, SETTLED_DAYS.from), shiftDay(today, SETTLED_DAYS.to)];
    const [billed, estimate] = [sql`billed`, sql`estimate`];
    const comparable = sql`day between ${from} and ${to} and billed > 0 and estimate > 0`;
    const rows = await ctx.db
      .select({
        currency: sql<string>`currency`,
        thisMonth: sumOf(billed, sql`day > ${lastMonth.to}`),
        lastMonth: sumOf(billed, sql`day between ${lastMonth.from} and ${lastMonth.to}`),
        accuracy: {
          days: sql`count(*) filter (where ${comparable})`.mapWith(Number),
          estimated: sumOf(estimate, comparable),
          billed: sumOf(billed, comparable),
        },
      })
      .from(
        sql`(select day, currency, sum(amount) as billed from bill_lines
          where deployment_id = ${id} and day >= least(${from}::date, ${lastMonth.from}::date) group by day, currency) bills
          left join (select day, currency, estimate from daily_usage where deployment_id = ${id}) estimates using (day, currency)`,
      )
      .groupBy(sql`currency`)
      .orderBy(sql`currency`);
    return rows.map((row) => ({ ...row, accuracy: row.accuracy.days > 0 ? row.accuracy : null }));
  },
});
