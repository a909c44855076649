import { expect, test } from "vitest";
import { progressOf } from "./progress";

const resource = { name: "cluster", type: "a:b/c:D" };
const events = (...steps) =>
  steps.map(([operation, state], index) => ({ type: "step", resource, operation, state, at: `t${index}` }));
const made = [
  ["create", "started"],
  ["create", "done"],
];
const stopped = { at: "end", interrupted: false };

test.each([
  ["create", [], undefined, "waiting"],
  ["create", [], stopped, "skipped"],
  ["create", [], { ...stopped, interrupted: true }, "unconfirmed"],
  ["create", made.slice(0, 1), stopped, "unconfirmed"],
  ["create", made, undefined, "done"],
  ["replace", made, undefined, "halfway"],
  ["replace", [...made, ["delete", "started"], ["delete", "done"]], undefined, "done"],
])("a step to %s, after %j and the end %j, is %s", (action, steps, end, state) => {
  expect(progressOf({ ...resource, action }, events(...steps), end).state).toBe(state);
});
