import * as z from "zod";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import type { Advisable } from "@/lib/blueprints/fleet";
import { Region } from "@/lib/clouds/region";
import type { Catalog } from "@/lib/clouds/types";
import { AppError } from "@/lib/platform/errors";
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
