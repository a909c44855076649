/** Every field of a spec by its path, with rows of a list under the list's own path. */
export function flatFields(fields, at = "") {
  return Object.entries(fields).flatMap(([name, field]) => {
    const { control } = field.control.kind === "list" ? field.control.item : field;
    return [
      [at + name, field, control],
      ...(control.kind === "group" ? flatFields(control.fields, `${at}${name}.`) : []),
    ];
  });
}
