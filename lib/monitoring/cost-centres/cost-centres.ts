import { and, eq, sql } from "drizzle-orm";
import { omit } from "es-toolkit";
import * as z from "zod";
import { audit } from "@/lib/identity/audit/audit";
import { NoInput, operation } from "@/lib/identity/core/operation";
import { membersAmong } from "@/lib/identity/teams/members";
import { rowsWhere } from "@/lib/platform/db/rows";
import { found } from "@/lib/platform/errors";
import { DisplayName, parseId } from "@/lib/platform/input";
import { costCentres } from "@/lib/provisioning/tables";
import { forgetReports } from "../costs/reports";

export interface CostCentreView extends Pick<typeof costCentres.$inferSelect, "id" | "name" | "memberIds"> {
  closed: boolean;
}

export const listCostCentres = operation({
  route: "GET /cost-centres",
  summary: "List cost centres",
  permission: "read",
  input: NoInput,
  async run({ db, actor }): Promise<CostCentreView[]> {
    const { id, name, memberIds, closedAt, teamId } = costCentres;
    const closed = sql<boolean>`${closedAt} is not null`;
    return db
      .select({ id, name, memberIds, closed })
      .from(costCentres)
      .where(eq(teamId, actor.teamId))
      .orderBy(name);
  },
});

/** A cost centre is closed rather than removed, because past spend refers to it. */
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
      .describe(
        "The people whose new deployments and jobs go to it. By default, those who are in it already",
      ),
    closed: z.boolean().default(false).describe("Nothing new can be assigned to it"),
  }),
  atomic: true,
  async run({ db, actor }, { id, name, memberIds, closed }): Promise<{ id: string }> {
    const { teamId } = actor;
    const own = id ? and(eq(costCentres.id, parseId(id)), eq(costCentres.teamId, teamId)) : undefined;
    const [stored] = own ? await rowsWhere(db, costCentres, own) : [];
    const people = await membersAmong(db, teamId, memberIds ?? [], stored?.memberIds ?? []);
    const values = { name, memberIds: people.map(({ id }) => id), closedAt: closed ? new Date() : null };
    const [saved] = await (own
      ? db
          .update(costCentres)
          .set(memberIds ? values : omit(values, ["memberIds"]))
          .where(own)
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
