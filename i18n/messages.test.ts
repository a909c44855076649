import { readdirSync, readFileSync } from "node:fs";
import { mapValues } from "es-toolkit";
import { IntlMessageFormat } from "intl-messageformat";
import { createTranslator } from "next-intl";
import { describe, expect, test } from "vitest";
import { BLUEPRINT_IDS, loadBlueprint } from "@/lib/blueprints/registry";
import { AUDIT_ACTIONS } from "@/lib/identity/core/audit-actions";
import { appMessages, formMessages } from "@/lib/identity/core/messages";
import { leaves } from "@/lib/platform/json";
import { LOCALES } from "@/lib/platform/locales";
import { flatFields } from "@/test/support/fields";

const messages = await appMessages("en");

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

test("every resource type has a name, and says what is lost unless it is part of a network", async () => {
  const blueprints = await Promise.all(BLUEPRINT_IDS.map(loadBlueprint));
  const lacking = blueprints
    .flatMap(({ resourceTypes }) => Object.values(resourceTypes))
    .filter(
      ({ type, category }) => !messages.resourceTypes[type]?.[category === "network" ? "name" : "loses"],
    );
  expect(lacking).toEqual([]);
});

describe.each(BLUEPRINT_IDS)("%s", async (id) => {
  const [blueprint, form] = await Promise.all([loadBlueprint(id), formMessages("en", id)]);

  test("has a sentence of help for every field", () => {
    const helpAt = (names) =>
      names.map((_name, start) => form.help[names.slice(start).join("/")]).find(Boolean);
    const paths = flatFields(Object.assign({}, ...Object.values(blueprint.steps))).map(([path]) => path);
    expect(paths.filter((path) => !helpAt(path.split("."))?.endsWith("."))).toEqual([]);
  });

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

/** The arguments and tags that a message uses. */
function slotsOf(message) {
  const walk = (parts) =>
    parts.flatMap((part) => [
      ...(part.type === 0 || part.type === 7 ? [] : [part.value]),
      ...walk(part.children ?? []),
      ...Object.values(part.options ?? {}).flatMap(({ value }) => walk(value)),
    ]);
  return [...new Set(walk(new IntlMessageFormat(message).getAst()))].sort();
}

test.each([
  ["the pages", (locale) => appMessages(locale)],
  ["the policy", (locale) => formMessages(locale, "policy")],
  ...BLUEPRINT_IDS.map((id) => [id, (locale) => formMessages(locale, id)]),
])("Chinese has every message of %s, with the same arguments", async (_name, load) => {
  const [english, chinese] = await Promise.all(
    LOCALES.map(async (locale) => Object.fromEntries(leaves(await load(locale)))),
  );
  expect(mapValues(chinese, slotsOf)).toEqual(mapValues(english, slotsOf));
  expect(
    Object.keys(english).filter(
      (key) => /[a-z] [a-z]{2}/.test(english[key].replace(/\{.*\}/, "")) && english[key] === chinese[key],
    ),
  ).toEqual([]);
});

test("every audited action has words", () => {
  expect(mapValues(messages.audit.actions, Object.keys)).toEqual(AUDIT_ACTIONS);
});
