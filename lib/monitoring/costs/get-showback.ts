import { sql } from "drizzle-orm";
import { sortBy } from "es-toolkit";
import * as z from "zod";
import { operation } from "@/lib/identity/core/operation";
import { daysOfMonth } from "@/lib/platform/calendar";
import { spendChoices, type SpendChoices } from "./choices";
import type { SpendGroup } from "./dimensions";
import { Month } from "./inputs";
import { GROUP_KEYS, SpendFilter, sumSpend } from "./spend";

export interface Showback extends SpendChoices {
  /** Each row is one deployment's spend in one group. Together they are the month's whole bill. */
  rows: (SpendGroup & { deploymentId: string | null; deployment: string | null })[];
}

export const getShowback = operation({
  route: "GET /showback",
  summary: "Get a month's showback",
  permission: "read",
  input: SpendFilter.pick({ tag: true, purse: true }).extend({
    month: Month,
    by: z.enum(["owner", "costCentre", "tag"]).default("owner"),
  }),
  async run({ db, actor }, request): Promise<Showback> {
    const range = daysOfMonth(request.month);
    const choices = await spendChoices(db, actor.teamId, range, request.purse);
    const rows = await sumSpend(
      db,
      { ...request, ...range, teamId: actor.teamId, purse: choices.purse },
      {
        ...GROUP_KEYS,
        deploymentId: sql<string | null>`deployment_id`,
        deployment: sql<string | null>`deployment`,
      },
    );
    return {
      ...choices,
      rows: sortBy(rows, [({ label }) => Number(label === null), ({ label }) => label?.toLowerCase(), "key"]),
    };
  },
});
