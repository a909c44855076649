import { and, eq } from "drizzle-orm";
import { loadBlueprint, migrated } from "@/lib/blueprints/registry";
import type { Context } from "@/lib/identity/core/context";
import { found } from "@/lib/platform/errors";
import { parseId } from "@/lib/platform/input";
import { type Template, templates } from "../tables";

export async function teamTemplate(
  { db, actor }: Context,
  id: string,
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
