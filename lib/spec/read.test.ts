import fc from "fast-check";
import { expect, test } from "vitest";
import { BLUEPRINT_IDS, loadBlueprint } from "@/lib/blueprints/registry";
import { amount, choice, cidr, group, integer, list, secret, text, toggle, token } from "./controls";
import { fieldsOf, is, when } from "./field";
import { readFields } from "./read";

const fields = fieldsOf({
  count: integer({ max: 5000 }).optional(),
  limit: amount().optional(),
  range: cidr().optional(),
  ranges: list(cidr()).optional(),
  mode: choice(["Tiny", "Simple"]).optional(),
  login: when(is("mode", "Simple"), token()),
  flag: toggle().optional(),
  note: text().optional(),
  password: secret().optional(),
  scripts: list(group({ url: token(), args: text().optional() })).optional(),
});

test.each([
  ["count", " １２ ", 12],
  ["count", "0", 0],
  ["limit", "0,35", "0.35"],
  ["limit", "0,125", "0.125"],
  ["limit", ".5", "0.5"],
  ["limit", 1.5, "1.5"],
  ["range", "１０。０。０。０ ／ 16", "10.0.0.0/16"],
  ["range", "198.51.100.7", "198.51.100.7/32"],
  ["ranges", "\uFEFF10.0.0.0/8，\r\n\r\n192.168.0.0/16;", ["10.0.0.0/8", "192.168.0.0/16"]],
  ["mode", " TINY", "Tiny"],
  ["flag", "No", false],
  ["note", " 集群（一） ", "集群（一）"],
  ["password", " spaces count ", " spaces count "],
  ["scripts", [{ url: " " }, { url: "a" }, {}], [{ url: "a" }]],
])("reads %s typed as %j", (name, typed, clean) => {
  expect(readFields(fields, { [name]: typed })).toMatchObject({ values: { [name]: clean }, issues: [] });
});

test.each([
  [{ count: "1,500" }, "count", "ambiguousNumber"],
  [{ limit: "1,500" }, "limit", "ambiguousNumber"],
  [{ count: "2.5" }, "count", "wholeNumber"],
  [{ count: "two" }, "count", "number"],
  [{ range: "10.0.0.1/16" }, "range", "cidrHostBits"],
  [{ range: "010.0.0.0/16" }, "range", "cidr"],
  [{ mode: "Simple" }, "login", "required"],
  [{ note: "a\0b" }, "note", "malformed"],
  [{ scripts: [{}, { args: "-x" }] }, "scripts.1.url", "required"],
  [{ cuont: 1 }, "cuont", "unknownField"],
])("refuses %j at %s as %s", (raw, path, code) => {
  expect(readFields(fields, raw).issues).toMatchObject([{ path, code }]);
});

test("drops the value of a hidden field", () => {
  expect(readFields(fields, { mode: "Tiny", login: "left over" })).toMatchObject({
    values: { mode: "Tiny" },
    issues: [],
  });
  expect(readFields(fields, { mode: "Tiny", login: "x" }).values).not.toHaveProperty("login");
});

test.each(BLUEPRINT_IDS)("%s reads and draws any JSON without throwing", async (id) => {
  const blueprint = await loadBlueprint(id);
  const anything = fc.dictionary(
    fc.constantFrom(...Object.keys(blueprint.fields)),
    fc.jsonValue({ maxDepth: 2 }),
  );
  fc.assert(
    fc.property(anything, (raw) => {
      const { values } = blueprint.read(raw);

      expect(blueprint.diagram(values)).not.toEqual([]);
    }),
    { seed: 1, numRuns: 150 },
  );
});
