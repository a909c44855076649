import { mapValues } from "es-toolkit";
import * as z from "zod";
import type { Catalog, CloudId } from "@/lib/clouds/types";
import type { Declaration } from "@/lib/engine/program";
import type { ResourceRecord } from "@/lib/engine/types";
import type { JsonObject } from "@/lib/json";
import { fieldsOf, type Change, type Field } from "@/lib/spec/field";
import type { Issue } from "@/lib/spec/issues";
import { readFields, type Reading } from "@/lib/spec/read";
import type { PriceItem } from "./price";

/** Which deployment a program is for. */
export interface Target {
  id: string;
  name: string;
  region: string;
}

/** What a rule may consult beyond the spec. */
export interface Surroundings {
  catalog: Catalog;
  /** What the deployment already has, so that it is not taken for a clash. */
  owned: ResourceRecord[];
}

export interface DiagramNode {
  /** A key under `diagram` in the blueprint's messages. */
  label: string;
  kind: "area" | "node" | "storage" | "guard";
  detail?: string;
  count?: number;
  /** It is used, not created. */
  existing?: boolean;
  spot?: boolean;
  children?: DiagramNode[];
}

export interface ConnectHint {
  /** A key under `connect` in the blueprint's messages. */
  label: string;
  command?: string;
}

/** How a provider resource's inputs are accounted for. A test holds this against the provider's types. */
export interface Coverage {
  type: string;
  /** The spec field that holds its inputs, if they are not at the top. */
  at?: string;
  /** Input path to the reason why no field offers it. */
  excluded: Record<string, string>;
}

/** Functions that take a `Draft` run as the user types, and see only the fields that are valid so far. */
interface Behaviour<Spec, Draft> {
  cloud: CloudId;
  /** Raised, with a migration, when stored specs no longer fit the schema. */
  specVersion: number;
  /** What a change does to a field that does not say. */
  change: Change;
  presets: Record<string, Draft>;
  coverage: Coverage[];
  /** Rules across fields that need nothing but the spec. */
  rules(spec: Draft): Issue[];
  /** Rules that need the account. That each picked value exists and is in stock is checked for every blueprint. */
  check(spec: Draft, surroundings: Surroundings): Promise<Issue[]>;
  /** Values for empty fields that only the account can tell, such as a zone with stock. */
  suggest(spec: Draft, catalog: Catalog): Promise<Draft>;
  price(spec: Draft): PriceItem[];
  diagram(spec: Draft): DiagramNode[];
  program(spec: Spec, target: Target): { resources: Declaration[]; outputs: JsonObject };
  connect(spec: Draft, outputs: JsonObject, catalog: Catalog): Promise<ConnectHint[]>;
}

interface Definition<Spec> extends Behaviour<Spec, Partial<Spec>> {
  schema: z.ZodType<Spec>;
  /** The schema's fields by wizard step, in order. */
  steps: Record<string, z.ZodRawShape>;
}

/** A blueprint as the rest of Slipway sees it, with its spec as plain JSON. */
export interface Blueprint extends Behaviour<JsonObject, JsonObject> {
  schema: z.ZodType;
  fields: Record<string, Field>;
  steps: Record<string, Record<string, Field>>;
  read(raw: JsonObject): Reading;
}

export function defineBlueprint<Spec extends JsonObject>(definition: Definition<Spec>): Blueprint {
  const shape = Object.fromEntries(Object.values(definition.steps).flatMap(Object.entries<z.core.$ZodType>));
  const fields = fieldsOf(shape);
  const partial = z.object(shape).partial();
  const isDraft = (values: unknown): values is Partial<Spec> => partial.safeParse(values).success;

  function draft(values: JsonObject): Partial<Spec> {
    if (!isDraft(values)) throw new Error("A blueprint was given values that had not been read");
    return values;
  }

  return {
    ...definition,
    fields,
    steps: mapValues(definition.steps, fieldsOf),
    read(raw) {
      const { values, issues, filled } = readFields(fields, raw);
      return { values, filled, issues: [...issues, ...definition.rules(draft(values))] };
    },
    rules: (spec) => definition.rules(draft(spec)),
    check: (spec, surroundings) => definition.check(draft(spec), surroundings),
    suggest: (spec, catalog) => definition.suggest(draft(spec), catalog),
    price: (spec) => definition.price(draft(spec)),
    diagram: (spec) => definition.diagram(draft(spec)),
    program: (spec, target) => definition.program(definition.schema.parse(spec), target),
    connect: (spec, outputs, catalog) => definition.connect(draft(spec), outputs, catalog),
  };
}
