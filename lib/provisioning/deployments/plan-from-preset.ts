import * as z from "zod";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { operation } from "@/lib/identity/core/operation";
import { invalid } from "@/lib/platform/errors";
import { JsonObjectInput } from "@/lib/platform/input";
import { initialValues } from "@/lib/spec/read";
import type { StartedRun } from "../runs/start-run";
import { teamTemplate } from "../store/template-locks";
import { requireApplicable } from "./applicable";
import { assess } from "./assess";
import { planDeployment, PlanRequest } from "./plan-deployment";

/** Plans a new deployment as the wizard would: a preset or template, then the given values, then the account's suggestions. */
export const planFromPreset = operation({
  route: "POST /deployments",
  summary: "Plan a new deployment",
  permission: "deploy",
  relation: "none",
  input: PlanRequest.omit({
    deploymentId: true,
    basedOn: true,
    replaces: true,
    refresh: true,
    until: true,
  }).extend({
    preset: z.string().max(100).optional(),
    spec: JsonObjectInput.default({}),
  }),
  async run(ctx, { preset, ...request }): Promise<StartedRun> {
    const blueprint = await loadBlueprint(request.blueprintId);
    const { presets, fields } = blueprint;
    if (preset && !Object.hasOwn(presets, preset))
      throw invalid([{ path: "preset", code: "oneOf", params: { values: Object.keys(presets).join(", ") } }]);
    const base = request.templateId
      ? (await teamTemplate(ctx, request.templateId, request.blueprintId)).spec
      : preset
        ? { ...initialValues(fields), ...presets[preset] }
        : {};
    const proposal = { ...request, spec: { ...base, ...request.spec } };
    const { suggested } = await assess(ctx, proposal);
    const spec = { ...proposal.spec, ...suggested };
    requireApplicable(blueprint, spec, { ...base, ...suggested });
    return planDeployment(ctx, { ...request, spec });
  },
});
