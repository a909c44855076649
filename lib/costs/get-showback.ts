import { sql } from "drizzle-orm";
import * as z from "zod";
import { daysOfMonth } from "@/lib/calendar";
import type { Context } from "@/lib/context";
import { parseInput } from "@/lib/input";
import { authorize } from "@/lib/teams/roles";
import type { SpendGroup } from "./dimensions";
import { Month } from "./inputs";
import { GROUP_COLUMNS, spendChoices, type SpendChoices, SpendFilter, spendRows } from "./spend";

export const ShowbackRequest = SpendFilter.pick({ tag: true, purse: true }).extend({
  month: Month,
  by: z.enum(["owner", "tag"]).default("owner"),
});
export type ShowbackRequest = z.input<typeof ShowbackRequest>;

export interface Showback extends SpendChoices {
  /** Each owner's or tag value's deployments. Together they are the month's whole bill. */
  rows: (SpendGroup & { deploymentId: string | null; deployment: string | null })[];
}

export async function getShowback({ db, actor }: Context, raw: unknown): Promise<Showback> {
  authorize(actor, "read");
  const request = parseInput(ShowbackRequest, raw);
  const range = daysOfMonth(request.month);
  const choices = await spendChoices(db, actor.teamId, range, request.purse);
  const rows = await db
    .select({
      ...GROUP_COLUMNS,
      deploymentId: sql<string | null>`deployment_id`,
      deployment: sql<string | null>`deployment`,
    })
    .from(spendRows({ ...request, ...range, teamId: actor.teamId, purse: choices.purse }))
    .groupBy(sql`key, label, deployment_id, deployment`)
    .orderBy(sql`label nulls last, key, sum(amount) desc, deployment`);
  return { ...choices, rows };
}
