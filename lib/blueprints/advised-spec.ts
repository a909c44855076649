import { difference, intersection } from "es-toolkit";
import * as z from "zod";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import type { Advisable } from "@/lib/blueprints/fleet";
import { Region } from "@/lib/clouds/region";
import type { Catalog } from "@/lib/clouds/types";
import { AppError } from "@/lib/platform/errors";
import type { Issue } from "@/lib/platform/issues";
import type { JsonObject } from "@/lib/platform/json";
import { initialValues } from "@/lib/spec/read";

const Name = z.string().max(128);

const ChoiceInput = z.object({
  instanceTypes: z.array(Name).min(1).max(10),
  zones: z.array(Name).min(1).max(20),
  base: z.int().min(0).max(1000),
  limits: z.record(Name, z.number().positive()).optional(),
});

/** The advisor hands its choice to the wizard in the URL, in this form. */
export const AdviceLink = z.object({
  accountId: z.string(),
  region: Region,
  parent: Name.optional(),
  nodes: z.int().min(1).max(1000),
  choice: ChoiceInput,
});
export type AdviceLink = z.infer<typeof AdviceLink>;

export function advisableOf({ advisable }: Blueprint): Advisable<JsonObject> {
  if (!advisable) throw new AppError("notAdvisable");
  return advisable;
}

/** Starts from the first preset, in the chosen cluster if the blueprint needs one. */
export function freshSpec(blueprint: Blueprint, parent: string | undefined): JsonObject {
  const field = advisableOf(blueprint).parent?.field;
  return {
    ...initialValues(blueprint.fields),
    ...Object.values(blueprint.presets)[0],
    ...(field && { [field]: parent }),
  };
}

export async function advisedSpec(
  blueprint: Blueprint,
  spec: JsonObject,
  { choice, nodes }: Pick<AdviceLink, "choice" | "nodes">,
  catalog: Catalog,
  queue?: string,
): Promise<JsonObject> {
  return {
    ...spec,
    ...(await advisableOf(blueprint).apply(blueprint.read(spec, spec).values, choice, nodes, catalog, queue)),
  };
}

/** Only a fleet that replaces its own nodes can be moved without a person. */
export function isFollowable({ advisable, workload }: Blueprint): boolean {
  return Boolean(advisable) && (workload === "pods" || workload === "group");
}

/** Says what an edit takes from a fleet's defences against interruptions. */
export async function safeguardsGivenUp(
  { advisable }: Blueprint,
  running: JsonObject,
  spec: JsonObject,
  catalog: Catalog,
): Promise<Issue[]> {
  const issues: Issue[] = [];
  const queues = advisable?.queues?.(running) ?? [];
  for (const queue of queues.length > 0
    ? intersection(queues, advisable?.queues?.(spec) ?? [])
    : [undefined]) {
    const [was, next] = await Promise.all(
      [running, spec].map((one) => advisable?.choiceOf(one, catalog, queue)),
    );
    if (!was || !next || next.choice.base >= next.nodes) continue;
    const [before, after] = [Math.min(was.choice.base, next.nodes), next.choice.base];
    const warn = (code: string, params: Issue["params"]): number =>
      issues.push({ path: "", code, params, warning: true });
    if (after < before) warn("givesUpBase", { before, after });
    const [limits, earlier] = [
      Object.values(next.choice.limits ?? {}),
      Object.values(was.choice.limits ?? {}),
    ];
    if (earlier.length > 0 && Math.max(...limits) > Math.max(...earlier))
      warn("raisesLimit", { before: Math.max(...earlier), after: Math.max(...limits) });
    for (const [key, code] of [
      ["instanceTypes", "givesUpTypes"],
      ["zones", "givesUpZones"],
    ] as const) {
      const dropped = difference(was.choice[key], next.choice[key]);
      if (dropped.length > 0) warn(code, { values: dropped.join(", "), left: next.choice[key].length });
    }
  }
  return issues;
}
