import { compact, isEqual, union, uniq } from "es-toolkit";
import { AppError } from "@/lib/platform/errors";
import { joinPath } from "@/lib/platform/issues";
import { isObject, type Json, type JsonObject, objectOrEmpty } from "@/lib/platform/json";
import type { Control, Field } from "./field";

/** A value has three versions: the common base, this edit's, and the other edit's. */
type Versions<Value = Json | undefined> = [base: Value, mine: Value, theirs: Value];

function each<From, To>([base, mine, theirs]: Versions<From>, map: (value: From) => To): Versions<To> {
  return [map(base), map(mine), map(theirs)];
}

/** Indexes rows by their key field, if every row has a key of its own. */
function rowsByKey(value: Json | undefined, key: string): Map<Json | undefined, Json> | undefined {
  const rows = value ?? [];
  if (!Array.isArray(rows)) return undefined;
  const keys = rows.map((row) => objectOrEmpty(row)[key]);
  return uniq(compact(keys)).length === rows.length
    ? new Map(rows.map((row, index) => [keys[index], row]))
    : undefined;
}

/** Merges what changed from `base` to `theirs` into `mine`. In a conflict, the value of `mine` stays. */
export function mergeEdits(
  fields: Record<string, Field>,
  base: JsonObject,
  mine: JsonObject,
  theirs: JsonObject,
): { spec: JsonObject; conflicts: string[] } {
  const conflicts: string[] = [];

  function mergeMembers(
    members: Record<string, Field>,
    versions: Versions<JsonObject>,
    path: string,
  ): JsonObject {
    const entries = Object.keys({ ...versions[1], ...versions[2] }).map((name) => [
      name,
      merge(
        members[name]?.control,
        each(versions, (values) => values[name]),
        joinPath(path, name),
      ),
    ]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  /** Rows without keys may have moved, so such a list is merged as one value. */
  function mergeRows(
    { key, item }: Extract<Control, { kind: "list" }>,
    versions: Versions,
    path: string,
  ): Json[] | undefined {
    const [old, own, other] = each(versions, (list) => (key ? rowsByKey(list, key) : undefined));
    if (!old || !own || !other) return undefined;
    return union([...own.keys()], [...other.keys()]).flatMap((name, index) => {
      const at = own.has(name) ? joinPath(path, String(index)) : path;
      const row = merge(item.control, [old.get(name), own.get(name), other.get(name)], at);
      return row === undefined ? [] : [row];
    });
  }

  function merge(control: Control | undefined, versions: Versions, path: string): Json | undefined {
    const [old, own, other] = versions;
    if (isEqual(own, old)) return other;
    if (isEqual(other, old) || isEqual(other, own)) return own;
    if (control?.kind === "group" && isObject(old) && isObject(own) && isObject(other))
      return mergeMembers(control.fields, [old, own, other], path);
    const rows = control?.kind === "list" && mergeRows(control, versions, path);
    if (rows) return rows.length > 0 ? rows : undefined;
    conflicts.push(path);
    return own;
  }

  return { spec: mergeMembers(fields, [base, mine, theirs], ""), conflicts };
}

export function mergeOrRefuse(...versions: Parameters<typeof mergeEdits>): JsonObject {
  const { spec, conflicts } = mergeEdits(...versions);
  if (conflicts.length === 0) return spec;
  throw new AppError("editConflict", {
    issues: conflicts.map((path) => ({ path, code: "changedMeanwhile" })),
  });
}
