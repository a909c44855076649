import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { attempt, delay } from "es-toolkit";
import { afterAll, beforeEach, expect, test, vi } from "vitest";
import { CERTIFICATE } from "@/lib/sandbox/alibaba/kubernetes";
import { filesHolding } from "./support/planted";
import { useSlipway } from "./support/slipway";

const slipway = useSlipway();
const temporary = mkdtempSync(join(tmpdir(), "slipway-plain-"));

beforeEach(() => void vi.stubEnv("TMPDIR", temporary));
afterAll(() => {
  // The next file in this worker makes its folders before any test resets the variable.
  vi.unstubAllEnvs();
  rmSync(temporary, { recursive: true, force: true, maxRetries: 5 });
});

/** The files of runs that held the text at any moment of the work, and so would have held it after a kill. */
async function filesThatHeld(text, work) {
  const seen = new Set();
  let looks = 0;
  let running = true;
  const looking = (async () => {
    for (; running; await delay(15)) {
      // A run's folders can go while they are listed.
      attempt(() => {
        for (const file of filesHolding(temporary, text)) seen.add(file);
        if (filesHolding(temporary, "runtime: nodejs").length > 0) looks++;
      });
    }
  })();
  await work().finally(() => (running = false));
  await looking;
  expect(looks).toBeGreaterThan(0);
  return [...seen];
}

test("at no moment of a run does a file hold its password", async () => {
  const password = "Planted-Disk-4";
  const team = await slipway.newTeam();
  await team.fault("slow");
  const deploy = () => team.deploy("ehpc-cluster", "lab", { loginMethod: "password", password });
  expect(await filesThatHeld(password, deploy)).toEqual([]);
  expect(filesHolding(slipway.folder, password)).toEqual([]);
});

test("at no moment of an import does a file hold the cluster's admin key", async () => {
  const team = await slipway.newTeam();
  const [{ value: clusterId }] = await team.options("ackClusters");
  const adopt = async () => team.succeed(await team.planImport("ack-cluster", "k8s", clusterId));
  expect(await filesThatHeld(CERTIFICATE.clientKey, adopt)).toEqual([]);
  // The Sandbox's own files stand for the cloud, which has the key.
  const kept = filesHolding(slipway.folder, CERTIFICATE.clientKey);
  expect(kept.filter((file) => !file.startsWith(join(slipway.folder, "sandbox")))).toEqual([]);
});
