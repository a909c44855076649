import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { attempt, delay } from "es-toolkit";
import { expect, onTestFinished, test, vi } from "vitest";
import { filesHolding } from "./support/planted";
import { useSlipway } from "./support/slipway";

const slipway = useSlipway();
const password = "Planted-Disk-4";

test("at no moment of a run does a file hold its password, so a kill can leave none behind", async () => {
  const temporary = mkdtempSync(join(tmpdir(), "slipway-plain-"));
  onTestFinished(() => {
    // The next file in this worker makes its folders before any test resets the variable.
    vi.unstubAllEnvs();
    rmSync(temporary, { recursive: true, force: true, maxRetries: 5 });
  });
  vi.stubEnv("TMPDIR", temporary);
  const seen = new Set();
  let looks = 0;
  let running = true;
  const looking = (async () => {
    for (; running; await delay(15)) {
      // A run's folders can go while they are listed.
      attempt(() => {
        for (const file of filesHolding(temporary, password)) seen.add(file);
        if (filesHolding(temporary, "runtime: nodejs").length > 0) looks++;
      });
    }
  })();

  const team = await slipway.newTeam();
  await team.fault("slow");
  await team
    .deploy("ehpc-cluster", "lab", { loginMethod: "password", password })
    .finally(() => (running = false));
  await looking;
  expect(looks).toBeGreaterThan(0);
  expect([...seen, ...filesHolding(slipway.folder, password)]).toEqual([]);
});
