import { and, eq } from "drizzle-orm";
import { teamAccount } from "@/lib/accounts/access";
import { audit } from "@/lib/audit/audit";
import type { Context } from "@/lib/context";
import { nameTaken } from "@/lib/db/conflicts";
import { templates, users, type Template } from "@/lib/db/schema";
import { openProposal, Proposal } from "@/lib/deployments/proposal";
import { found, invalid } from "@/lib/errors";
import { DisplayName, parseId, parseInput } from "@/lib/input";
import { isError, isLeftOpen } from "@/lib/spec/issues";
import { reusable } from "@/lib/spec/reusable";
import { authorize } from "@/lib/teams/roles";

const SaveRequest = Proposal.omit({ deploymentId: true }).extend({ name: DisplayName });

export interface TemplateView extends Pick<Template, "id" | "name" | "blueprintId" | "region"> {
  author: string;
}

export async function teamTemplate(
  { db, actor }: Context,
  id: unknown,
  blueprintId: string,
): Promise<Template> {
  const [template] = await db
    .select()
    .from(templates)
    .where(
      and(
        eq(templates.id, parseId(id)),
        eq(templates.teamId, actor.teamId),
        eq(templates.blueprintId, blueprintId),
      ),
    );
  return found(template);
}

export async function listTemplates({ db, actor }: Context): Promise<TemplateView[]> {
  authorize(actor, "read");
  const { id, name, blueprintId, region } = templates;
  return db
    .select({ id, name, blueprintId, region, author: users.name })
    .from(templates)
    .innerJoin(users, eq(users.id, templates.createdBy))
    .where(eq(templates.teamId, actor.teamId))
    .orderBy(name);
}

/** A template may leave fields open for whoever uses it, but what it holds must be valid. */
export async function saveTemplate(ctx: Context, raw: unknown): Promise<{ templateId: string }> {
  const { name, ...proposal } = parseInput(SaveRequest, raw);
  const { blueprint } = await openProposal(ctx, proposal);
  const { values, issues } = blueprint.read(reusable(blueprint.fields, proposal.spec));
  const faults = issues.filter((issue) => isError(issue) && !isLeftOpen(issue));
  if (faults.length > 0) throw invalid(faults);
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
      });
      await audit(tx, ctx.actor, "template.save", id, { name, blueprintId });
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
    await audit(tx, actor, "template.remove", found(removed).id, { name: removed?.name });
  });
}
