import { difference, mapValues, omit, omitBy } from "es-toolkit";
import * as z from "zod";
import type { Declaration } from "@/lib/engine/program";
import { type JsonObject, objectsIn } from "@/lib/json";
import { toggle } from "@/lib/spec/controls";
import { changeOf, type Field, fieldsOf, isWithheld } from "@/lib/spec/field";
import { readFields } from "@/lib/spec/read";
import type { Blueprint, Coverage, Essentials, Extras } from "./blueprint";

/** A spec in the making. Slipway sets `imported`; no wizard step shows it. */
export type DraftOf<Schema extends z.ZodType> = Partial<z.input<Schema>> & { imported?: boolean };

interface Definition<Spec, Typed, Draft = Partial<Typed> & { imported?: boolean }>
  extends Essentials<Spec, Draft>, Partial<Extras<Draft>> {
  /** Its input is the spec, and its output what the provider wants. */
  schema: z.ZodType<Spec, Typed>;
  /** The schema's fields by wizard step, in order. */
  steps: Record<string, z.ZodRawShape>;
}

/** Makes the engine do what the fields promise where the provider by itself would not. */
function withFieldOptions(
  resource: Declaration,
  coverage: Coverage | undefined,
  fields: Record<string, Field>,
  spec: JsonObject,
): Declaration {
  if (!coverage || coverage.renamed?.[""]) return resource;
  const scope = { spec, siblings: spec };
  const namesWhere = (test: (field: Field) => boolean): string[] =>
    Object.entries(fields).flatMap(([name, field]) => (test(field) ? [name] : []));

  const withheld = spec.imported
    ? [...namesWhere((field) => isWithheld(field, scope)), ...(coverage.unread ?? [])]
    : [];
  const forced = namesWhere((field) =>
    ["ignored", "destructive", "refused"].includes(changeOf(field, scope, "update")),
  );
  const { replaceOnChanges = [], ignoreChanges = [] } = resource.options;
  return {
    ...resource,
    options: {
      ...resource.options,
      replaceOnChanges: difference([...replaceOnChanges, ...forced], withheld),
      ignoreChanges: [...ignoreChanges, ...withheld],
    },
  };
}

export function defineBlueprint<Spec, Typed extends JsonObject>(
  definition: Definition<Spec, Typed>,
): Blueprint {
  const shape = {
    imported: toggle().optional(),
    ...Object.fromEntries(Object.values(definition.steps).flatMap(Object.entries<z.core.$ZodType>)),
  };
  const fields = fieldsOf(shape);
  const partial = z.object(shape).partial();
  const isDraft = (values: unknown): values is Partial<Typed> => partial.safeParse(values).success;

  function draft(values: JsonObject): Partial<Typed> {
    if (!isDraft(values)) throw new Error("A blueprint was given values that had not been read");
    return values;
  }

  const { advisable, tagField = fields.tags && "tags" } = definition;

  return {
    ...definition,
    fields,
    tagField,
    tags: (spec) =>
      Object.fromEntries(
        objectsIn(spec[tagField ?? ""]).map(({ key, value = "" }) => [String(key), String(value)]),
      ),
    fleet: (spec, resources) => definition.fleet(draft(spec), resources),
    advisable: advisable && {
      ...advisable,
      choiceOf: (spec, catalog) => advisable.choiceOf(draft(spec), catalog),
      zonesOf: (spec, catalog) => advisable.zonesOf(draft(spec), catalog),
      apply: (spec, ...rest) => advisable.apply(draft(spec), ...rest),
    },
    steps: mapValues(definition.steps, fieldsOf),
    read(raw) {
      const { values, issues, filled, dropped } = readFields(fields, raw);
      return { values, filled, dropped, issues: [...issues, ...definition.rules(draft(values))] };
    },
    program(spec, target) {
      const { resources, outputs } = definition.program(definition.schema.parse(omit(spec, ["imported"])), {
        ...target,
        imported: spec.imported === true,
      });
      const coverageOf = ({ type }: Declaration): Coverage | undefined =>
        definition.coverage.find((one) => one.type === type);
      return {
        outputs,
        resources: resources.map((resource) =>
          withFieldOptions(resource, coverageOf(resource), fields, spec),
        ),
      };
    },
    reach: (spec) => definition.reach(draft(spec)),
    rules: (spec) => definition.rules(draft(spec)),
    price: (spec, catalog) => definition.price(draft(spec), catalog),
    diagram: (spec) => definition.diagram(draft(spec)),
    connect: (spec, outputs, catalog) => definition.connect(draft(spec), outputs, catalog),
    check: async (spec, surroundings) => definition.check?.(draft(spec), surroundings) ?? [],
    suggest: async (spec, catalog) =>
      omitBy<JsonObject>(
        (await definition.suggest?.(draft(spec), catalog)) ?? {},
        (value) => value === undefined,
      ),
    capacity: async (spec, catalog) => definition.capacity?.(draft(spec), catalog) ?? {},
    scalable: (spec) => definition.scalable?.(draft(spec)) ?? [],
    autoscaled: (spec) => definition.autoscaled?.(draft(spec)) ?? [],
    occupants: async (resourceIds, catalog) => definition.occupants?.(resourceIds, catalog) ?? [],
    translate: (document) => definition.translate?.(document),
    builtOn: (outputs) => definition.builtOn?.(outputs) ?? {},
  };
}
