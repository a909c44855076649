import { attempt } from "es-toolkit";
import * as z from "zod";
import { teamAccount } from "@/lib/accounts/access";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { catalogFor } from "@/lib/catalog/catalog";
import type { Context } from "@/lib/context";
import { parseInput } from "@/lib/input";
import type { JsonObject } from "@/lib/json";
import { reusable } from "@/lib/spec/reusable";
import { AdviceLink, advisedSpec, freshSpec } from "@/lib/spot/advised-spec";
import { authorize } from "@/lib/teams/roles";
import { lockOf, type TemplateLock } from "@/lib/templates/locks";
import { teamTemplate } from "@/lib/templates/store";
import { revisionOf } from "./revisions";
import { teamDeployment } from "./store";

const Request = z.object({
  blueprintId: z.string(),
  from: z.string().optional(),
  template: z.string().optional(),
  advice: z
    .string()
    .transform((json) => attempt((): unknown => JSON.parse(json))[1])
    .pipe(AdviceLink)
    .optional(),
});

/** What a new deployment's wizard opens with instead of the first preset. */
export interface StartingPoint {
  kind: "clone" | "template" | "builtOn" | "advice";
  id: string;
  name: string;
  accountId?: string;
  region: string;
  spec: JsonObject;
  lock?: TemplateLock | null;
}

export async function getStartingPoint(ctx: Context, raw: unknown): Promise<StartingPoint | undefined> {
  authorize(ctx.actor, "read");
  const { blueprintId, from, template, advice } = parseInput(Request, raw);
  const blueprint = await loadBlueprint(blueprintId);
  if (advice) {
    const { accountId, region, parent } = advice;
    const catalog = catalogFor(ctx, await teamAccount(ctx.db, ctx.actor.teamId, accountId), region);
    const spec = await advisedSpec(blueprint, freshSpec(blueprint, parent), advice, catalog);
    return { kind: "advice", id: JSON.stringify(advice), name: "", accountId, region, spec };
  }
  if (template) {
    const saved = await teamTemplate(ctx, template, blueprintId);
    const { id, name, accountId, region, spec } = saved;
    return { kind: "template", id, name, accountId, region, spec, lock: lockOf(saved) };
  }
  if (!from) return undefined;
  const source = await teamDeployment(ctx.db, ctx.actor.teamId, from);
  const { id, name, accountId, region } = source;
  if (source.blueprintId !== blueprintId)
    return { kind: "builtOn", id, name, accountId, region, spec: blueprint.builtOn(source.outputs) };
  const { spec } = await revisionOf(ctx.db, id, source.appliedRevision);
  return { kind: "clone", id, name, accountId, region, spec: reusable(blueprint.fields, spec) };
}
