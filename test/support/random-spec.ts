import { omit } from "es-toolkit";
import { isError } from "@/lib/platform/issues";
import { isVisible } from "@/lib/spec/field";

const NUMBERS = [0, 1, 2, 3, 5, 10, 30, 60, 120, 500, 1300, 65_536];
const TEXTS = [
  ...[
    "alpha",
    "beta2",
    "q3",
    "/data",
    "/scratch",
    "https://example.com/a.sh",
    "250.5",
    "Correct-Horse7",
    "ssh-ed25519 AAAA",
  ],
  ...[
    "10.0.1.0/24",
    "10.0.2.0/24",
    "10.0.64.0/20",
    "172.16.200.0/24",
    "10.240.0.0/16",
    "192.168.0.0/20",
    "10.0.0.9",
    "172.16.0.9",
  ],
  'It said "hi" to ${everyone} `now`\\ 集群',
];
const REPAIRS = 60;

/** `below(n)` gives a number under n. */
export function randomValues(catalog, below) {
  const oneOf = (items) => items[below(Math.max(1, items.length))];
  const density = oneOf([10, 30, 60]);
  const valid = (field, candidates) =>
    candidates.filter((value) => value !== undefined && field.schema.safeParse(value).success);

  async function valueOf(field, scope) {
    const { control, initial } = field;
    if (initial !== undefined && below(2) === 0) return initial;
    switch (control.kind) {
      case "choice":
        return oneOf(control.values);
      case "toggle":
        return below(2) === 0;
      case "number":
        return oneOf(valid(field, NUMBERS));
      case "picker": {
        const query = control.source(scope);
        return (
          query &&
          oneOf((await catalog.list(query).catch(() => [])).filter(({ stock }) => stock !== "soldOut"))?.value
        );
      }
      case "group":
        return fill(control.fields, {}, scope.spec);
      case "list": {
        const rows = [];
        for (let count = oneOf([1, 1, 1, 2, 3]); count > 0; count--)
          rows.push(await valueOf(control.item, scope));
        return rows;
      }
      default:
        return oneOf(valid(field, [control.placeholder, ...(control.suggestions ?? []), ...TEXTS]));
    }
  }

  /** `kept` holds the values to leave as they are; one that is there but undefined stays empty. */
  async function fill(fields, kept, spec?, percentFilled = density) {
    const siblings = {};
    const scope = { spec: spec ?? siblings, siblings };
    for (const [name, field] of Object.entries(fields)) {
      if (name === "imported" || !isVisible(field, scope)) continue;
      const skipped = field.optional && below(100) >= percentFilled;
      siblings[name] = name in kept ? kept[name] : skipped ? undefined : await valueOf(field, scope);
    }
    return siblings;
  }

  return { oneOf, valueOf, fill };
}

/** Fills in a wizard at random, as someone would who corrects whatever it marks, except `kept`. */
export async function randomSpec(blueprint, { oneOf, fill }, issuesOf, kept = {}) {
  const order = Object.keys(blueprint.fields);
  let spec = await fill(blueprint.fields, kept);
  for (let repair = 0; repair < REPAIRS; repair++) {
    const wrong = (await issuesOf(spec)).filter(isError).map(({ path }) => path.split(".")[0]);
    if (wrong.length === 0) return spec;
    // Now and then the cause is an earlier field.
    const again = [...wrong, ...(repair % 3 === 2 ? [oneOf(order.slice(0, order.indexOf(wrong[0])))] : [])];
    spec = await fill(blueprint.fields, { ...omit(spec, again), ...kept }, undefined, 50);
  }
  return undefined;
}
