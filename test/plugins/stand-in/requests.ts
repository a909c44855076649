import { set } from "es-toolkit/compat";

/** Reads `Tag.1.Key=a` as `{ Tag: [{ Key: "a" }] }`. */
export function nested(flat) {
  const input = {};
  for (const [key, value] of Object.entries(flat))
    set(
      input,
      key.split(".").map((part) => (/^\d+$/.test(part) ? Number(part) - 1 : part)),
      value,
    );
  return input;
}

/** The items that agree with every filter that is given. A filter may be a list. */
export function matching(items, filters) {
  return items.filter((item) =>
    Object.entries(filters).every(([key, wanted]) => !wanted || [wanted].flat().includes(item[key])),
  );
}

/** Finds `GET /clusters/:id` in a table, and gives its handler with the values in the path. */
export function route(routes, method, path) {
  for (const [action, handler] of Object.entries(routes)) {
    const found = new RegExp(`^${action.replace(/\/:\w+/g, "/([^/]+)")}/?$`).exec(`${method} ${path}`);
    if (found) return { action, handler, ids: found.slice(1) };
  }
}

export function withTags(tags = [], added = [], removedKeys = []) {
  const gone = [...removedKeys, ...added.map(({ Key }) => Key)];
  return [
    ...tags.filter(({ Key }) => !gone.includes(Key)),
    ...added.map(({ Key, Value = "" }) => ({ Key, Value })),
  ];
}
