import * as z from "zod";
import { AdviceLink, advisedSpec, freshSpec } from "@/lib/blueprints/advised-spec";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { openCatalog } from "@/lib/identity/accounts/catalog";
import { operation } from "@/lib/identity/core/operation";
import { type JsonObject, parseJson } from "@/lib/platform/json";
import { reusable } from "@/lib/spec/reusable";
import { teamDeployment } from "../store/deployments";
import { revisionOf } from "../store/revisions";
import { lockOf, teamTemplate, type TemplateLock } from "../store/template-locks";

/** A new deployment's wizard opens with this instead of the first preset. */
export interface StartingPoint {
  kind: "clone" | "template" | "builtOn" | "advice";
  /** The id keeps apart the drafts of different starting points. */
  id: string;
  name: string;
  accountId?: string;
  region: string;
  spec: JsonObject;
  lock?: TemplateLock | null;
}

export const getStartingPoint = operation({
  permission: "read",
  input: z.object({
    blueprintId: z.string(),
    from: z.string().optional(),
    template: z.string().optional(),
    advice: z
      .string()
      .transform((json) => parseJson(json))
      .pipe(AdviceLink)
      .optional(),
  }),
  async run(ctx, { blueprintId, from, template, advice }): Promise<StartingPoint | undefined> {
    const blueprint = await loadBlueprint(blueprintId);
    if (advice) {
      const { accountId, region, parent } = advice;
      const catalog = await openCatalog(ctx, advice);
      const spec = await advisedSpec(blueprint, freshSpec(blueprint, parent), advice, catalog);
      return { kind: "advice", id: JSON.stringify(advice), name: "", accountId, region, spec };
    }
    if (template) {
      const saved = await teamTemplate(ctx, template, blueprintId);
      const { id, name, accountId, region, spec } = saved;
      return { kind: "template", id, name, accountId, region, spec, lock: lockOf(saved) };
    }
    if (!from) return undefined;
    const source = await teamDeployment(ctx, from);
    const { id, name, accountId, region } = source;
    if (source.blueprintId !== blueprintId)
      return { kind: "builtOn", id, name, accountId, region, spec: blueprint.builtOn(source.outputs) };
    const { spec, number } = await revisionOf(ctx.db, id, source.appliedRevision);
    const copy = reusable(blueprint.fields, spec);
    return { kind: "clone", id: `${id}@${number}`, name, accountId, region, spec: copy };
  },
});
