import { and, eq } from "drizzle-orm";
import { omit } from "es-toolkit";
import * as z from "zod";
import { audit } from "@/lib/identity/audit/audit";
import { NoInput, operation } from "@/lib/identity/core/operation";
import { membersAmong } from "@/lib/identity/teams/members";
import { found } from "@/lib/platform/errors";
import { DisplayName, parseId } from "@/lib/platform/input";
import { costCentres } from "@/lib/provisioning/tables";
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
      .describe(
        "The people whose new deployments and jobs go to it. By default, those who are in it already",
      ),
    closed: z.boolean().default(false).describe("Nothing new can be assigned to it"),
  }),
  atomic: true,
  async run({ db, actor }, { id, name, memberIds, closed }): Promise<{ id: string }> {
    const { teamId } = actor;
    const own = id ? and(eq(costCentres.id, parseId(id)), eq(costCentres.teamId, teamId)) : undefined;
    const [stored] = own ? await db.select().from(costCentres).where(own) : [];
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
