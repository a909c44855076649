/** A shape is `string`, `number`, `boolean`, `map` (strings), `flags` (booleans), a list or an object. */
export type Shape = string | readonly [Shape] | ShapeObject;

/** A name ends in `!` if the property is required, and in `~` if it is deprecated. */
export interface ShapeObject {
  readonly [name: string]: Shape;
}

export interface Property {
  name: string;
  shape: Shape;
  required: boolean;
  deprecated: boolean;
}

export function isListShape(shape: Shape): shape is readonly [Shape] {
  return Array.isArray(shape);
}

export function propertiesOf(object: ShapeObject): Property[] {
  return Object.entries(object).map(([key, shape]) => ({
    name: key.replace(/[!~]$/, ""),
    shape,
    required: key.endsWith("!"),
    deprecated: key.endsWith("~"),
  }));
}

interface Scalars {
  string: string;
  number: number;
  boolean: boolean;
  map: Record<string, string>;
  flags: Record<string, boolean>;
}

/** Turns a shape into a TypeScript type, for the providers whose SDK is not installed. */
export type ArgsOf<S> = S extends keyof Scalars
  ? Scalars[S]
  : S extends readonly [infer Item]
    ? ArgsOf<Item>[]
    : { -readonly [K in keyof S as K extends `${infer Name}!` ? Name : never]: ArgsOf<S[K]> } & {
        -readonly [
          K in keyof S as K extends `${string}!` ? never : K extends `${infer Name}~` ? Name : K
        ]?: ArgsOf<S[K]>;
      };
