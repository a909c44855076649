import type { Field } from "./field";

/** The field that a path such as `taints.0.key` leads to. */
export function fieldAt(fields: Record<string, Field>, path: string): Field | undefined {
  const inside = (named: Record<string, Field>, name: string): Field | undefined =>
    Object.hasOwn(named, name) ? named[name] : undefined;
  const [root = "", ...keys] = path.split(".");
  return keys.reduce(
    (field: Field | undefined, key) => {
      const control = field?.control;
      if (control?.kind === "group") return inside(control.fields, key);
      return control?.kind === "list" && /^\d{1,3}$/.test(key) ? control.item : undefined;
    },
    inside(fields, root),
  );
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf(".")));
}

export function liesIn(path: string, outer: string): boolean {
  return path === outer || path.startsWith(`${outer}.`);
}
