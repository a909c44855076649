import { and, eq } from "drizzle-orm";
import { difference, pickBy, union } from "es-toolkit";
import * as z from "zod";
import { teamAccount } from "@/lib/accounts/access";
import { audit } from "@/lib/audit/audit";
import type { Context } from "@/lib/context";
import { nameTaken } from "@/lib/db/conflicts";
import { type Template, templates, users } from "@/lib/db/schema";
import { openProposal, Proposal } from "@/lib/deployments/proposal";
import { found, invalid } from "@/lib/errors";
import { DisplayName, parseId, parseInput } from "@/lib/input";
import { isError, isLeftOpen } from "@/lib/spec/issues";
import { reusable } from "@/lib/spec/reusable";
import { authorize } from "@/lib/teams/roles";

export const TemplateRequest = Proposal.pick({
  blueprintId: true,
  accountId: true,
  region: true,
  spec: true,
}).extend({
  name: DisplayName,
  /** If given, every other field is locked. */
  openFields: z.array(z.string()).max(200).optional(),
});

export interface TemplateView extends Pick<
  Template,
  "id" | "name" | "blueprintId" | "accountId" | "region" | "openFields"
> {
  author: string;
}

export async function listTemplates({ db, actor }: Context): Promise<TemplateView[]> {
  authorize(actor, "read");
  const { id, name, blueprintId, accountId, region, openFields } = templates;
  return db
    .select({ id, name, blueprintId, accountId, region, openFields, author: users.name })
    .from(templates)
    .innerJoin(users, eq(users.id, templates.createdBy))
    .where(eq(templates.teamId, actor.teamId))
    .orderBy(name);
}

/** A template may leave fields open for whoever uses it, but what it holds must be valid. */
export async function saveTemplate(ctx: Context, raw: unknown): Promise<{ templateId: string }> {
  const { name, openFields, ...proposal } = parseInput(TemplateRequest, raw);
  if (openFields) authorize(ctx.actor, "manageTeam");
  const { blueprint } = await openProposal(ctx, proposal);
  const { values, issues } = blueprint.read(reusable(blueprint.fields, proposal.spec));
  const faults = issues.filter((issue) => isError(issue) && !isLeftOpen(issue));
  for (const field of difference(openFields ?? [], Object.keys(blueprint.fields)))
    faults.push({ path: field, code: "unknownField" });
  if (faults.length > 0) throw invalid(faults);
  // A lock cannot hold what the template does not have.
  const lacking = [
    ...issues.filter(isLeftOpen).map(({ path }) => path),
    ...Object.keys(
      pickBy(
        blueprint.fields,
        ({ control, suggested }, field) =>
          control.kind === "secret" || (suggested === true && values[field] === undefined),
      ),
    ),
  ];
  const { blueprintId, accountId, region } = proposal;
  const { teamId, userId: createdBy } = ctx.actor;
  const id = crypto.randomUUID();
  await ctx.db
    .transaction(async (tx) => {
      await teamAccount(tx, teamId, accountId);
      await tx.insert(templates).values({
        id,
        teamId,
        createdBy,
        name,
        blueprintId,
        accountId,
        region,
        specVersion: blueprint.specVersion,
        spec: reusable(blueprint.fields, values),
        openFields: openFields && union(openFields, lacking),
      });
      await audit(tx, ctx.actor, "template.save", id, { name, blueprintId, openFields });
    })
    .catch(nameTaken("templates_name"));
  return { templateId: id };
}

export async function removeTemplate({ db, actor }: Context, id: unknown): Promise<void> {
  authorize(actor, "deploy");
  await db.transaction(async (tx) => {
    const [removed] = await tx
      .delete(templates)
      .where(and(eq(templates.id, parseId(id)), eq(templates.teamId, actor.teamId)))
      .returning();
    if (removed?.openFields) authorize(actor, "manageTeam");
    await audit(tx, actor, "template.remove", found(removed).id, { name: removed?.name });
  });
}
