import { and, eq } from "drizzle-orm";
import { loadBlueprint, migrated } from "@/lib/blueprints/registry";
import type { Context } from "@/lib/context";
import { type Template, templates } from "@/lib/db/schema";
import { found } from "@/lib/errors";
import { parseId } from "@/lib/input";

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
  return migrated(await loadBlueprint(blueprintId), found(template));
}
