import { expect, test } from "vitest";
import { destinationOf, HOME } from "./sign-in-link";

test("a sign-in leads back to a page of this site, and nowhere else", () => {
  expect(destinationOf("/costs?from=2026-12-01&tag=a%20b")).toBe("/costs?from=2026-12-01&tag=a%20b");
  for (const next of [
    "//example.com",
    "/\\example.com",
    "/\t/example.com",
    "https://example.com",
    ["/a"],
    undefined,
  ])
    expect(destinationOf(next)).toBe(HOME);
});
