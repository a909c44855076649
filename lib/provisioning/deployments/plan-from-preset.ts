import { isUndefined, omitBy } from "es-toolkit";
import * as z from "zod";
import { loadBlueprint } from "@/lib/blueprints/registry";
import type { Context } from "@/lib/identity/core/context";
import { operation } from "@/lib/identity/core/operation";
import { invalid } from "@/lib/platform/errors";
import { isError, isLeftOpen } from "@/lib/platform/issues";
import { JsonObjectInput } from "@/lib/platform/input";
import type { JsonObject } from "@/lib/platform/json";
import { initialValues } from "@/lib/spec/read";
import { withoutPaths } from "@/lib/spec/references";
import type { StartedRun } from "../runs/start-run";
import { teamTemplate } from "../store/template-locks";
import { requireApplicable } from "./applicable";
import { assess } from "./assess";
import { planDeployment, PlanRequest } from "./plan-deployment";
import type { Proposal } from "./proposal";

/** Puts a new deployment's spec on top of `base`, and fills in the account's suggestions. */
export async function completedSpec(
  ctx: Context,
  proposal: z.input<typeof Proposal> & { spec: JsonObject },
  base: JsonObject = {},
  unknown: string[] = [],
): Promise<JsonObject> {
  const given = { ...base, ...proposal.spec };
  const { suggested, issues } = await assess(ctx, { ...proposal, spec: withoutPaths(given, unknown) });
  const spec = { ...suggested, ...omitBy(given, isUndefined) };
  const blueprint = await loadBlueprint(proposal.blueprintId);
  // Nothing can be suggested from a mistyped id, so that is named and not the fields which it leaves open.
  const mistyped = issues.filter((issue) => issue.code === "notOffered" && isError(issue));
  if (mistyped.length > 0 && blueprint.read(spec).issues.some(isLeftOpen)) throw invalid(mistyped);
  requireApplicable(blueprint, spec, { ...base, ...suggested });
  return spec;
}

/** Plans a new deployment as the wizard would: a preset or template, then the given values, then the account's suggestions. */
export const planFromPreset = operation({
  route: "POST /deployments",
  summary: "Plan a new deployment",
  permission: "deploy",
  relation: "none",
  withinAccounts: true,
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
    return planDeployment(ctx, { ...request, spec: await completedSpec(ctx, request, base) });
  },
});
