import type { Control, Field } from "./field";

/** Finds the field at a path such as `taints.0.key`. */
export function fieldAt(fields: Record<string, Field>, path: string): Field | undefined {
  const inside = (control: Control | undefined, key: string): Field | undefined => {
    if (control?.kind === "group")
      return Object.hasOwn(control.fields, key) ? control.fields[key] : undefined;
    return control?.kind === "list" && /^\d{1,3}$/.test(key) ? control.item : undefined;
  };
  const [root = "", ...keys] = path.split(".");
  return keys.reduce((field, key) => inside(field?.control, key), inside({ kind: "group", fields }, root));
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf(".")));
}

export function liesIn(path: string, outer: string): boolean {
  return path === outer || path.startsWith(`${outer}.`);
}
