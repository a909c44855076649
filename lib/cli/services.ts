import { join } from "node:path";
import { eq } from "drizzle-orm";
import { pino } from "pino";
import { createClouds } from "@/lib/clouds/clouds";
import type { Services } from "@/lib/context";
import type { Db } from "@/lib/db/connection";
import { startJobs } from "@/lib/db/jobs";
import { installation } from "@/lib/db/schema";
import { createSignals } from "@/lib/db/signals";
import { createEngine } from "@/lib/engine/engine";
import { locateCli } from "@/lib/engine/locate-cli";
import { StartError } from "@/lib/errors";
import { startSandbox } from "@/lib/sandbox/sandbox";
import type { Settings } from "@/lib/settings";
import { createVault, type Vault } from "@/lib/vault";
import { startWorker } from "@/lib/worker/worker";
import { claimDataFolder, loadOrCreateKey, openEmbeddedDatabase } from "./data-folder";

export interface RunningServices extends Services {
  /** Waits for the runs in progress. */
  stop(): Promise<void>;
}

async function isRightKey(db: Db, vault: Vault): Promise<boolean> {
  const mark = { name: "keyCheck", value: vault.derive("key-check") };
  await db.insert(installation).values(mark).onConflictDoNothing();
  const [stored] = await db.select().from(installation).where(eq(installation.name, mark.name));
  return stored?.value === mark.value;
}

/** Everything but the web server. */
export async function startServices(
  settings: Settings,
  onProgress: (message: string) => void,
): Promise<RunningServices> {
  const folder = settings.SLIPWAY_DATA_DIR;
  const release = claimDataFolder(folder);
  const vault = createVault(settings.SLIPWAY_SECRET_KEY ?? loadOrCreateKey(folder));
  const cli = await locateCli({
    configured: settings.SLIPWAY_PULUMI_PATH,
    ownDir: join(folder, "pulumi-cli"),
    onProgress,
  });
  const { db, client } = await openEmbeddedDatabase(folder, onProgress);
  if (!(await isRightKey(db, vault))) {
    await client.close();
    release();
    throw new StartError(`The secret key is not the one that the data in ${folder} was encrypted with.`);
  }

  const log = pino();
  const signals = await createSignals(client);
  const jobs = await startJobs(client, signals, log);
  const sandbox = await startSandbox({
    folder: join(folder, "sandbox"),
    signingKey: vault.derive("sandbox"),
    pace: settings.SLIPWAY_SANDBOX_PACE,
  });
  const clouds = createClouds(sandbox, {
    alibaba: settings.SLIPWAY_ALIBABA_ENDPOINT,
    spot: settings.SLIPWAY_SPOT_ENDPOINT,
    volcengine: settings.SLIPWAY_VOLCENGINE_ENDPOINT,
  });
  const engine = await createEngine({
    cli,
    stateDir: join(folder, "state"),
    pulumiHome: join(folder, "pulumi-home"),
  });
  const services: Services = { settings, db, jobs, signals, vault, clouds, engine, log };
  await startWorker(services);

  return {
    ...services,
    async stop() {
      await jobs.stop();
      sandbox.close();
      await client.close();
      release();
    },
  };
}
