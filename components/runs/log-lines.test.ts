import { partition, range } from "es-toolkit";
import fc from "fast-check";
import { expect, test } from "vitest";
import { seqOfLine } from "./log-lines";

test("every line is found among the steps", () => {
  fc.assert(
    fc.property(fc.array(fc.boolean()), (isStep) => {
      const [steps, lines] = partition(range(1, isStep.length + 1), (seq) => isStep[seq - 1]);
      expect(lines.map((_seq, index) => seqOfLine(index + 1, steps))).toEqual(lines);
    }),
    { seed: 1 },
  );
});
