import { expect, test } from "vitest";
import { equivalentsOf } from "./equivalents";

test("an equivalent has the same GPUs, is no smaller and is in stock", () => {
  const type = (value, gpuModel, memory, stock = "available") => ({
    value,
    stock,
    facts: { cpu: 8, gpu: 1, gpuModel, memory },
  });
  const types = [
    type("wanted", "A10", 32, "soldOut"),
    type("larger", "A10", 64),
    type("same", "A10", 32),
    type("smaller", "A10", 30),
    type("older", "T4", 32),
    type("gone", "A10", 32, "soldOut"),
  ];
  expect(equivalentsOf("wanted", types)).toEqual(["same", "larger"]);
});
