import { isObject, type Json } from "@/lib/json";

/** `string`, `number`, `boolean` or `map`; a list of one shape; or an object. */
export type Shape = string | Shape[] | ShapeObject;

/** A name ends in `!` if the property is required, and in `~` if it is deprecated. */
export interface ShapeObject {
  [name: string]: Shape;
}

/** How the engine writes, in a preview, a value that does not exist yet. */
export const UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

export interface Property {
  name: string;
  shape: Shape;
  required: boolean;
  deprecated: boolean;
}

export function propertiesOf(object: ShapeObject): Property[] {
  return Object.entries(object).map(([key, shape]) => ({
    name: key.replace(/[!~]$/, ""),
    shape,
    required: key.endsWith("!"),
    deprecated: key.endsWith("~"),
  }));
}

export function shapeFaults(shape: Shape, value: Json | undefined, path = ""): string[] {
  if (value === UNKNOWN || value === undefined || value === null) return [];
  if (shape === "map") {
    return isObject(value)
      ? Object.entries(value).flatMap(([key, item]) => shapeFaults("string", item, `${path}.${key}`))
      : [`${path} must be a map`];
  }
  if (typeof shape === "string") return typeof value === shape ? [] : [`${path} must be a ${shape}`];
  if (Array.isArray(shape)) {
    const [item = "string"] = shape;
    return Array.isArray(value)
      ? value.flatMap((row, index) => shapeFaults(item, row, `${path}[${index}]`))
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
        : shapeFaults(shape, value[name], at(name)),
    ),
  ];
}
