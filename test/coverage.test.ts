import { describe, expect, test } from "vitest";
import { BLUEPRINT_IDS, loadBlueprint } from "@/lib/blueprints/registry";
import { alicloud } from "@/lib/sandbox/alibaba/package";
import { propertiesOf } from "@/lib/sandbox/shape";
import { alicloudShape } from "../scripts/provider-shapes";
import { flatFields } from "./support/fields";

/** The inputs that are neither offered nor excluded, and the exclusions that name no input or an offered one. */
function gaps(shape, offered, excluded) {
  const unused = new Set(Object.keys(excluded));
  const missing = (object, at) =>
    propertiesOf(object).flatMap(({ name, shape, deprecated }) => {
      const path = at + name;
      if (!offered.includes(path)) return unused.delete(path) || deprecated ? [] : [path];
      const inner = Array.isArray(shape) ? shape[0] : shape;
      return typeof inner === "object" ? missing(inner, `${path}.`) : [];
    });
  return { missing: missing(shape, ""), stale: [...unused] };
}

test("the check itself notices a new input, at any depth, and a stale exclusion", () => {
  const shape = { "kept!": "string", added: "string", "old~": "string", rows: [{ inner: "number" }] };
  expect(gaps(shape, ["kept", "rows"], { gone: "A reason." })).toEqual({
    missing: ["added", "rows.inner"],
    stale: ["gone"],
  });
});

describe.each(BLUEPRINT_IDS)("%s", async (id) => {
  const blueprint = await loadBlueprint(id);

  test.each(blueprint.coverage)("offers or excludes every input of $type", ({ type, excluded }) => {
    const offered = flatFields(blueprint.fields).map(([path]) => path);
    expect(gaps(alicloudShape(type), offered, excluded)).toEqual({ missing: [], stale: [] });
    expect(Object.values(excluded).filter((reason) => !reason.endsWith("."))).toEqual([]);
  });

  test.each(blueprint.coverage)(
    "says of each field what the Sandbox's own table says of $type",
    ({ type }) => {
      const { replaces, ignores = [] } = alicloud.types[type];
      const inputs = propertiesOf(alicloudShape(type))
        .map(({ name }) => name)
        .filter((name) => blueprint.fields[name]);
      const declared = inputs.map((name) => [name, blueprint.fields[name].change ?? blueprint.change]);
      expect(declared).toEqual(
        inputs.map((name) => [
          name,
          replaces.includes(name) ? "replace" : ignores.includes(name) ? "ignored" : "update",
        ]),
      );
    },
  );
});

test("the Sandbox's shapes are those of the installed SDK; `npm run shapes` rewrites them", () => {
  expect(alicloud.shapes).toEqual(
    Object.fromEntries(Object.keys(alicloud.types).map((type) => [type, alicloudShape(type)])),
  );
});
