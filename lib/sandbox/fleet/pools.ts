import { round } from "es-toolkit";
import type { Json, JsonObject } from "@/lib/platform/json";
import type { Pool, PricedType } from "../machine";
import { noise } from "../noise";
import type { Resource } from "../tenant";

export function typesOf(known: PricedType[], ids: Json | undefined): PricedType[] {
  return [ids ?? []]
    .flat()
    .map(String)
    .map((id) => known.find((type) => type.id === id) ?? { id, hourly: round(0.15 + 0.25 * noise(id), 3) });
}

export function limitOf(value: Json | undefined): number | undefined {
  return Number(value) || undefined;
}

export function metered(
  product: string,
  hourly: (properties: JsonObject) => number,
): (resource: Resource) => Pool[] {
  return ({ id, properties }) => [
    {
      name: product,
      product,
      size: 1,
      ids: [id],
      types: [{ id: product, hourly: hourly(properties) }],
      zones: [""],
      billing: "onDemand",
    },
  ];
}
