import { expect, test } from "vitest";
import { loadBlueprint } from "../registry";
import { openQuestions, withBlanks } from "./questions";

const pool = await loadBlueprint("ack-node-pool");
const ask = (...fields) => fields.map((field) => ({ field, dependsOn: "var.a" }));
const stillOpen = (questions, spec) =>
  openQuestions(pool, questions, withBlanks(pool, questions, spec)).map(({ field }) => field);

test.each([
  ["a size", ask("scalingConfig.minSize", "scalingConfig.maxSize"), { scalingConfig: {} }],
  ["a whole block", ask("scalingConfig"), {}],
])("the wizard's usual value does not answer the question for %s", (_what, questions, given) => {
  const spec = { sizing: "autoscaling", ...given };
  expect(withBlanks(pool, questions, spec).scalingConfig).toEqual({ minSize: "", maxSize: "" });
  expect(pool.read(withBlanks(pool, questions, spec)).values.scalingConfig).toBeUndefined();
  expect(stillOpen(questions, spec)).toEqual(questions.map(({ field }) => field));
});

test("a question stands until its field has a value or is hidden", () => {
  const questions = ask("sizing", "scalingConfig.minSize", "instanceTypes");
  expect(stillOpen(questions, { instanceTypes: [""] })).toEqual(["sizing", "instanceTypes"]);
  expect(stillOpen(questions, { sizing: "autoscaling", instanceTypes: ["a"] })).toEqual([
    "scalingConfig.minSize",
  ]);
  expect(
    stillOpen(questions, { sizing: "autoscaling", scalingConfig: { minSize: 0 }, instanceTypes: ["a"] }),
  ).toEqual([]);
});

test("a question for more rows stands until one is added, and one inside a row goes with that row", () => {
  const questions = ask("taints.1", "tags.0.value");
  expect(stillOpen(questions, { taints: [{ key: "a" }], tags: [{ key: "b" }] })).toEqual([
    "taints.1",
    "tags.0.value",
  ]);
  expect(stillOpen(questions, { taints: [{ key: "a" }, { key: "b" }], tags: [] })).toEqual([]);
});
