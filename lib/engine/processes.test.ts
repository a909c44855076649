import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { getPriority } from "node:os";
import { range } from "es-toolkit";
import { expect, onTestFinished, test } from "vitest";
import { lowerPriority } from "./processes";

async function startSession() {
  const child = spawn("sleep", ["60"], { detached: true });
  onTestFinished(() => void child.kill());
  await once(child, "spawn");
  return Number(child.pid);
}

test("an engine gives way to the server", async () => {
  const pid = await startSession();
  lowerPriority(pid);
  expect(getPriority(pid)).toBeGreaterThanOrEqual(10);
});

test.runIf(existsSync("/proc/self/autogroup"))(
  "so does its session, also when several start at once",
  async () => {
    const pids = await Promise.all(range(3).map(startSession));
    pids.forEach(lowerPriority);
    for (const pid of pids) {
      await expect
        .poll(() => readFileSync(`/proc/${pid}/autogroup`, "utf8"), { timeout: 10_000 })
        .toContain(`nice ${getPriority(pid)}`);
    }
  },
);
