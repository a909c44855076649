import { expect, test } from "vitest";
import { AppError } from "@/lib/platform/errors";
import { lacksRegion } from "./driver";

test("a region is lacking only if a list that names others leaves it out", async () => {
  const regions = Promise.resolve([{ value: "cn-hangzhou", label: "Hangzhou" }]);
  expect(await lacksRegion(regions, "cn-hangzhou")).toBe(false);
  expect(await lacksRegion(regions, "cn-beijing")).toBe(true);
  expect(await lacksRegion(Promise.resolve([]), "cn-beijing")).toBe(false);
  expect(await lacksRegion(Promise.reject(new AppError("forbidden")), "cn-beijing")).toBe(false);
});
