import { range } from "es-toolkit";
import { expect, test } from "vitest";
import { planMarkdown } from "./plan-markdown";

test("the long plans of many deployments fit one comment on GitHub, and each says that it is cut short", () => {
  const steps = range(2000).map((index) => `+ instance-${index}`);
  const words = { steps, counts: "2000 to create", price: "CNY 1", remarks: [] };
  const text = planMarkdown(range(30).map((index) => ({ name: `lab-${index}`, outcome: "changes", words })));
  expect(text.length).toBeLessThan(65_536);
  expect(text.match(/\+ instance-0\n[^`]*\(cut short\)\n```/g)).toHaveLength(30);
});
