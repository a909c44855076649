import { expect, test } from "vitest";
import { fieldsOf } from "@/lib/spec/field";
import { readFields } from "@/lib/spec/read";
import { timeWindows } from "./elastigroup-fields";

const read = (typed) => readFields(fieldsOf({ timeWindows }), { timeWindows: typed });

test("a window is read as people type it, and may run over the end of the week", () => {
  expect(read("sun：23:00 - MON:01:00").values).toEqual({ timeWindows: ["Sun:23:00-Mon:01:00"] });
});

test.each([
  ["Mon:01:00-Mon:02:59", "timeWindowLength"],
  ["Sun:23:30-Mon:00:30", "timeWindowLength"],
  ["Mon:24:00-Tue:03:00", "timeWindow"],
])("refuses %s", (typed, code) => {
  expect(read(typed).issues).toMatchObject([{ code }]);
});
