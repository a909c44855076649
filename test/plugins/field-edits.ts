import { cloneDeep, isEqual, union, uniq } from "es-toolkit";
import { get, set } from "es-toolkit/compat";
import { isError } from "@/lib/platform/issues";
import { isObject, leaves } from "@/lib/platform/json";
import { isVisible } from "@/lib/spec/field";
import { flatFields } from "../support/fields";

const TRIES = 12;
const TARGET = { id: "any", name: "lab", region: "any" };

/** Every field that holds a value of its own. */
export function editableFields({ fields }) {
  const all = flatFields(fields);
  const hidden = ["imported", ...all.filter(([, field]) => field.retired).map(([key]) => key)];
  return all
    .filter(
      ([key, , control]) =>
        control.kind !== "group" && !hidden.some((one) => `${key}.`.startsWith(`${one}.`)),
    )
    .map(([key]) => key);
}

/** The fields that the wizard shows for a spec. `key` is a field's name in `flatFields`, and `path` its place. */
function shownFields(fields, siblings, spec, at = "") {
  return Object.entries(fields).flatMap(([name, field]) => {
    const [scope, path] = [{ spec, siblings }, at + name];
    if (!isVisible(field, scope)) return [];
    const isList = field.control.kind === "list";
    const { control } = isList ? field.control.item : field;
    const inner = isList ? siblings[name]?.[0] : siblings[name];
    return [
      { key: path.replaceAll(".0", ""), path, field, scope },
      ...(control.kind === "group" && isObject(inner)
        ? shownFields(control.fields, inner, spec, isList ? `${path}.0.` : `${path}.`)
        : []),
    ];
  });
}

/** The inputs that differ between two specs' programs, each with its new value. */
function changedInputs(blueprint, ...specs) {
  const [before, after] = specs.map((spec) =>
    Object.fromEntries(
      blueprint
        .program(spec, TARGET)
        .resources.flatMap(({ name, inputs }) =>
          leaves(inputs).map(([path, value]) => [`${name} ${path}`, value]),
        ),
    ),
  );
  return union(Object.keys(before), Object.keys(after))
    .filter((at) => before[at] !== after[at])
    .map((at) => ({ resource: at.split(" ")[0], path: at.slice(at.indexOf(" ") + 1), value: after[at] }));
}

/**
 * Gives one field of `spec` another value, and fills in what that makes necessary. `change` is what the wizard
 * promises for it, or "fixed" where it refuses. Nothing, if no value was found that the wizard accepts.
 */
export async function editField(team, random, key, spec, running = spec) {
  const { blueprint } = team;
  const shownIn = (values) => shownFields(blueprint.fields, values, values);
  const shown = shownIn(spec).find((one) => one.key === key);
  if (!shown) return;
  for (let tries = 0; tries < TRIES; tries++) {
    const typed = set(cloneDeep(spec), shown.path, await random.valueOf(shown.field, shown.scope));
    for (const { path, field, scope } of shownIn(typed)) {
      const isAskedFor = () =>
        blueprint.read(typed).issues.some((issue) => isError(issue) && issue.path === path);
      if (get(typed, path) === undefined && !shownIn(spec).some((one) => one.path === path) && isAskedFor())
        set(typed, path, await random.valueOf(field, scope));
    }
    const { values, issues } = blueprint.read(typed);
    const [was, now] = [spec, values].map((one) => get(one, shown.path));
    if (issues.some(isError) || now === undefined || isEqual(was, now) || (!was && !now)) continue;

    const changes = uniq(blueprint.edits(spec, values).map(({ change }) => change));
    if (changes.includes("fixed")) return { key, change: "fixed" };
    if ((await team.issuesOf(values, running)).some(isError)) continue;
    // A column of a list makes its own promise after that of the list.
    return { key, change: changes.at(-1), spec: values, inputs: changedInputs(blueprint, spec, values) };
  }
}
