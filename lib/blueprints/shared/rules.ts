import type { Issue } from "@/lib/platform/issues";

/** Keeps the issues whose condition held, so that a blueprint's rules read as a list of `condition && issue`. */
export function broken(...rules: (Issue | false | undefined | 0 | "")[]): Issue[] {
  return rules.filter((rule) => typeof rule === "object");
}

export function notAbove(path: string, value: number | undefined, limit: number | undefined): Issue | false {
  return (
    value !== undefined &&
    limit !== undefined &&
    value > limit && { path, code: "maxValue", params: { limit } }
  );
}

export function notBelow(path: string, value: number | undefined, limit: number | undefined): Issue | false {
  return (
    value !== undefined &&
    limit !== undefined &&
    value < limit && { path, code: "minValue", params: { limit } }
  );
}

export function among(
  path: string,
  values: string[] | undefined,
  allowed: string[] | undefined,
): Issue | false {
  const value = values?.find((one) => !allowed?.includes(one));
  return value !== undefined && { path, code: "notAmongChosen", params: { value } };
}
