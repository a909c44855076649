import { expect, onTestFinished, test } from "vitest";
import { injectFaults } from "./support/faults";
import { LACKS_SERVICES } from "./support/needs";
import { Server } from "./support/server";
import { startSharedServices } from "./support/services";
import { UNATTENDED } from "./support/web";

const runs = Number(process.env.FAULT_RUNS ?? 3);
const seed = Number(process.env.FAULT_SEED ?? 7);
const env = { ...UNATTENDED, SLIPWAY_SANDBOX_PACE: "0.4" };

test(
  "on one machine, whatever is killed, the cloud and the state agree again",
  { timeout: runs * 100_000 },
  async () => {
    const server = new Server(env);
    onTestFinished(() => server.remove());
    await server.start();
    const tally = await injectFaults({ webs: [server], workers: [server], runs, seed });
    console.log("One machine:", tally);
    expect(server.output).not.toContain("unexpectedly");
  },
);

test.skipIf(LACKS_SERVICES)("and on several", { timeout: runs * 100_000 }, async () => {
  const shared = await startSharedServices();
  const settings = { ...env, ...shared.installation("faults"), SLIPWAY_LEASE_SECONDS: "8" };
  const [webs, workers] = [
    [new Server(settings).as("serve", "--no-worker")],
    [new Server(settings).as("worker"), new Server(settings).as("worker")],
  ];
  onTestFinished(() => Promise.all([...webs, ...workers].map((server) => server.remove())).then(shared.stop));
  await Promise.all([...webs, ...workers].map((server) => server.start()));
  console.log("Several machines:", await injectFaults({ webs, workers, runs, seed: seed + 1 }));
});
