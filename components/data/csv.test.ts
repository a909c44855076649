import { expect, test } from "vitest";
import { numberCell, toCsv } from "./csv";

test("users' text stays text in a CSV file, and a refund stays a number", async () => {
  expect(await toCsv([["=1+1", "a,b", "two\nlines", "集群", numberCell("-1.50"), null]])).toBe(
    `\uFEFF'=1+1,"a,b","two\nlines",集群,-1.5,\r\n`,
  );
});
