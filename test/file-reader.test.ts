import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { startFileReader } from "@/lib/entry/reader/pool";

const SHEET = "item,price,currency\na,1,USD";
const PAST_CAP = { problem: { issues: [{ code: "pastCap" }] } };

function readerWith(limits) {
  const reader = startFileReader(limits);
  onTestFinished(reader.close);
  return reader;
}

test("reads each kind of file in another process, and passes its faults on", async () => {
  const reader = readerWith({});
  expect(await reader.specs(readFileSync("test/fixtures/main.tf", "utf8"))).toMatchObject([
    { name: "spot-workers" },
  ]);
  expect(await reader.sheet(SHEET)).toMatchObject([{ item: "a", price: 1 }]);
  await expect(reader.sheet(`${SHEET}\nb,,USD`)).rejects.toMatchObject({
    name: "AppError",
    problem: { code: "invalid", issues: [{ line: 3 }] },
  });
});

test("stops a file that takes too long", async () => {
  const loops = "length([for a in range(1000) : ".repeat(4) + "1" + "])".repeat(4);
  const endless = `resource "volcengine_ecs_instance" "a" { count = ${loops} }`;
  await expect(readerWith({ seconds: 1 }).specs(endless)).rejects.toMatchObject(PAST_CAP);
});

test.each([
  ["JSON", `{"a":[${"[{}],".repeat(3_000_000)}1]}`],
  ["Terraform", `locals {\na = [${"1,".repeat(1_000_000)}]\n}`],
])("stops %s that takes too much memory, and reads the next file", async (_format, text) => {
  const reader = readerWith({ atOnce: 1, megabytes: 96, seconds: 3600 });
  const [large, next] = [reader.specs(text), reader.sheet(SHEET)];
  await expect(large).rejects.toMatchObject(PAST_CAP);
  expect(await next).toHaveLength(1);
});

test("outlives an idle process that is killed", async () => {
  const children = [];
  const collect = ({ process }) => children.push(process);
  subscribe("child_process", collect);
  const reader = readerWith({});
  await reader.sheet(SHEET);
  unsubscribe("child_process", collect);
  const child = children.find(({ spawnargs }) => spawnargs.join().includes("tinypool"));
  await new Promise((resolve) => child.once("exit", resolve).kill("SIGINT"));
  expect(await reader.sheet(SHEET)).toHaveLength(1);
});

test("lets a few files wait, and refuses more", async () => {
  const reader = readerWith({ atOnce: 1, waiting: 2 });
  const outcomes = await Promise.allSettled([1, 2, 3, 4].map(() => reader.sheet(SHEET)));
  expect(outcomes.map(({ reason }) => reason?.problem.code)).toEqual([
    undefined,
    undefined,
    undefined,
    "tooManyFiles",
  ]);
});
