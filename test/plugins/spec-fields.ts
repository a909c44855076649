import { isObject } from "@/lib/platform/json";
import { isVisible } from "@/lib/spec/field";
import { flatFields } from "../support/fields";

/** For a plugin that is built from older source than the pinned one, the inputs that it lacks. */
export const SKIPPED_FIELDS = process.env.SKIP_FIELDS?.split(",") ?? [];

/** Every field that holds a value of its own, and has more than one to choose from. */
export function editableFields({ fields }) {
  const all = flatFields(fields);
  const hidden = ["imported", ...SKIPPED_FIELDS];
  return all
    .filter(([, field, { kind, values }]) => kind !== "group" && (field.optional || values?.length !== 1))
    .map(([key]) => key)
    .filter((key) => !hidden.some((one) => `${key}.`.startsWith(`${one}.`)));
}

/** A field's name in `flatFields`, which is its path without the numbers of rows. */
export const keyOf = (path) => path.replaceAll(/\.\d+/g, "");

/** A spec's fields, in every row. */
export function fieldsIn(fields, siblings, spec = siblings, at = "") {
  return Object.entries(fields).flatMap(([name, field]) => {
    const [scope, path, value] = [{ spec, siblings }, at + name, siblings[name]];
    const own = { key: keyOf(path), path, at, field, scope, value };
    const shown = isVisible(field, scope);
    const isList = field.control.kind === "list";
    const { control } = isList ? field.control.item : field;
    const inner = isList
      ? (value ?? []).map((row, index) => [row, `${path}.${index}.`])
      : [[value, `${path}.`]];
    return [
      { ...own, shown },
      ...inner.flatMap(([row, place]) =>
        shown && control.kind === "group" && isObject(row) ? fieldsIn(control.fields, row, spec, place) : [],
      ),
    ];
  });
}

/** The paths of the values that decide whether a field is shown. */
export function conditionsOf({ field, scope, at }) {
  const paths = [];
  const watched = (values, prefix) =>
    new Proxy(values, {
      get(target, name) {
        paths.push(prefix + name);
        return target[name];
      },
    });
  field.when?.({ spec: watched(scope.spec, ""), siblings: watched(scope.siblings, at) });
  return paths;
}
