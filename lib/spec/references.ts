import { unset } from "es-toolkit/compat";
import type { Json, JsonObject } from "@/lib/platform/json";
import type { Field } from "./field";
import type { Filled, Reading } from "./read";

/** The providers name each input that points at another resource in one of these ways. */
const POINTS_AT_RESOURCE = /(Ids?|Vpcs|Mountpoint|TargetDomain)$/;

/** Drops the row number from a path such as `vswitchIds.0`. */
export function withoutRow(path: string): string {
  return path.replace(/\.\d+$/, "");
}

export function takesId(path: string, { control }: Field): boolean {
  if (control.kind === "list") return takesId(path, control.item);
  return control.kind === "picker" && POINTS_AT_RESOURCE.test(withoutRow(path));
}

/** Lists the values that are ids. In a file, each can also be another deployment's name. */
export function idsIn({ filled }: Reading): Filled[] {
  return filled.filter(({ path, field }) => field.control.kind === "picker" && takesId(path, field));
}

export function nameIn(value: Json | undefined): string {
  return String(value).toLowerCase();
}

/** Leaves out the ids that are not known yet. A list goes whole if one of its rows is among them. */
export function withoutPaths(spec: JsonObject, paths: string[]): JsonObject {
  const rest = structuredClone(spec);
  for (const path of paths) unset(rest, withoutRow(path));
  return rest;
}
