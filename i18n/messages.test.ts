import { readdirSync, readFileSync } from "node:fs";
import { createTranslator } from "next-intl";
import { describe, expect, test } from "vitest";
import { BLUEPRINT_IDS, loadBlueprint } from "@/lib/blueprints/registry";
import { RESOURCE_CATEGORIES } from "@/lib/blueprints/resources/types";
import { leaves } from "@/lib/json";
import { flatFields } from "@/test/support/fields";
import { appMessages, formMessages } from "./messages";

const messages = await appMessages();

function unparsable(tree) {
  const faults = [];
  const t = createTranslator({
    locale: "en",
    messages: tree,
    onError: (error) => error.code === "INVALID_MESSAGE" && faults.push(error.message),
  });
  for (const [key] of leaves(tree)) t(key, {});
  return faults;
}

test("every message parses", () => {
  expect(unparsable({ broken: "{count" })).toHaveLength(1);
  expect(unparsable(messages)).toEqual([]);
});

test("every issue that the code can raise has a message", () => {
  const sources = readdirSync("lib", { recursive: true }).filter(
    (file) => file.endsWith(".ts") && !/sandbox\/|\.test\./.test(file),
  );
  const codes = sources.flatMap((file) =>
    [...readFileSync(`lib/${file}`, "utf8").matchAll(/\b(?:code|error): "([a-z]\w+)"/g)].map(
      ([, code]) => code,
    ),
  );
  expect(codes).toContain("outsideVpc");
  expect(
    codes.filter((code) => !(code in messages.issues) && !(code in messages.errors) && code !== "custom"),
  ).toEqual([]);
});

test("every resource type has a name, and says what is lost unless it is part of a network", () => {
  const lacking = [...RESOURCE_CATEGORIES].filter(
    ([type, category]) => !messages.resourceTypes[type]?.[category === "network" ? "name" : "loses"],
  );
  expect(lacking).toEqual([]);
});

describe.each(BLUEPRINT_IDS)("%s", async (id) => {
  const [blueprint, form] = await Promise.all([loadBlueprint(id), formMessages(id)]);

  test("names every field, step and preset", () => {
    const hasLabel = (names) => names.some((_name, start) => names.slice(start).join("/") in form.labels);
    expect(
      flatFields(Object.assign({}, ...Object.values(blueprint.steps)))
        .map(([path]) => path)
        .filter((path) => !hasLabel(path.split("."))),
    ).toEqual([]);
    expect(Object.keys(form.steps)).toEqual(expect.arrayContaining(Object.keys(blueprint.steps)));
    expect(Object.keys(form.presets)).toEqual(
      Object.keys(blueprint.presets).flatMap((name) => [name, `${name}/help`]),
    );
    expect(unparsable(form)).toEqual([]);
  });
});
