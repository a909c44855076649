import { isEqual } from "es-toolkit";
import type * as z from "zod";
import { isObject, type Json, type JsonObject, leaves } from "@/lib/platform/json";
import { isListShape, propertiesOf, type Shape } from "@/lib/spec/shape";

/** How the engine writes, in a preview, a value that does not exist yet. */
const UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

export function shapeErrors(shape: Shape, value: Json | undefined, path = ""): string[] {
  if (value === UNKNOWN || value === undefined || value === null) return [];
  if (shape === "map" || shape === "flags") {
    return isObject(value)
      ? Object.entries(value).flatMap(([key, item]) =>
          shapeErrors(shape === "map" ? "string" : "boolean", item, `${path}.${key}`),
        )
      : [`${path} must be a map`];
  }
  if (typeof shape === "string") return typeof value === shape ? [] : [`${path} must be a ${shape}`];
  if (isListShape(shape)) {
    return Array.isArray(value)
      ? value.flatMap((row, index) => shapeErrors(shape[0], row, `${path}[${index}]`))
      : [`${path} must be a list`];
  }
  if (!isObject(value)) return [`${path} must be an object`];

  const properties = propertiesOf(shape);
  const at = (name: string): string => (path ? `${path}.${name}` : name);
  return [
    ...Object.keys(value)
      .filter((key) => !properties.some(({ name }) => name === key))
      .map((key) => `${at(key)} is not a property`),
    ...properties.flatMap(({ name, shape, required }) =>
      required && value[name] === undefined
        ? [`${at(name)} is required`]
        : shapeErrors(shape, value[name], at(name)),
    ),
  ];
}

/** To a Terraform provider, zero, false and the empty string are the same as unset. */
export function isAlike(one: Json | undefined, other: Json | undefined): boolean {
  const set = (value: Json | undefined): object =>
    Object.fromEntries(leaves(value).filter(([, leaf]) => leaf));
  return isEqual(set(one), set(other));
}

/** Checks the inputs that differ from `olds` against their limits. */
export function limitErrors(
  limits: Record<string, z.ZodType>,
  inputs: JsonObject,
  olds: JsonObject,
): string[] {
  return Object.entries(limits).flatMap(([name, limit]) => {
    const value = inputs[name];
    if (
      value === undefined ||
      isEqual(value, olds[name]) ||
      leaves(value).some(([, leaf]) => leaf === UNKNOWN)
    )
      return [];
    return limit.safeParse(value).error?.issues.map(({ message }) => `${name}: ${message}`) ?? [];
  });
}

const ZEROES: Record<string, Json> = { string: "", number: 0, boolean: false, map: {} };

/** What a Terraform provider reports for a property that is not set. */
export function zeroOf(shape: Shape): Json | undefined {
  return typeof shape === "string" ? ZEROES[shape] : isListShape(shape) ? [] : undefined;
}
