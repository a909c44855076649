import * as z from "zod";
import { loadBlueprint } from "@/lib/blueprints/registry";
import type { Context } from "@/lib/context";
import { invalid } from "@/lib/errors";
import { JsonObjectInput, parseInput } from "@/lib/input";
import type { StartedRun } from "@/lib/runs/start-run";
import { initialValues } from "@/lib/spec/read";
import { authorize } from "@/lib/teams/roles";
import { teamTemplate } from "@/lib/templates/store";
import { assess } from "./assess";
import { planDeployment, PlanRequest } from "./plan-deployment";

export const PresetRequest = PlanRequest.omit({ deploymentId: true, basedOn: true, refresh: true }).extend({
  preset: z.string().max(100).optional(),
  spec: JsonObjectInput.default({}),
});

/** Plans a new deployment as the wizard would: a preset or template, then the given values, then the account's suggestions. */
export async function planFromPreset(ctx: Context, raw: unknown): Promise<StartedRun> {
  authorize(ctx.actor, "deploy");
  const { preset, ...request } = parseInput(PresetRequest, raw);
  const { presets, fields } = await loadBlueprint(request.blueprintId);
  if (preset && !Object.hasOwn(presets, preset))
    throw invalid([{ path: "preset", code: "oneOf", params: { values: Object.keys(presets).join(", ") } }]);
  const base = request.templateId
    ? (await teamTemplate(ctx, request.templateId, request.blueprintId)).spec
    : preset && { ...initialValues(fields), ...presets[preset] };
  const proposal = { ...request, spec: { ...(base || {}), ...request.spec } };
  return planDeployment(ctx, {
    ...proposal,
    spec: { ...proposal.spec, ...(await assess(ctx, proposal)).suggested },
  });
}
