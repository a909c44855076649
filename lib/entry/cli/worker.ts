import { StartError } from "@/lib/platform/errors";
import { readSettings } from "@/lib/platform/settings";
import { serveMetrics } from "./metrics";
import { stopOnSignal } from "./process";
import { startServices } from "./services";

export async function work(): Promise<void> {
  const settings = readSettings(process.env);
  if (!settings.DATABASE_URL)
    throw new StartError(
      "A separate worker needs DATABASE_URL. With the embedded database, `slipway serve` is the worker.",
    );
  const services = await startServices(settings, console.log);
  await serveMetrics(services);
  stopOnSignal(services);
  console.log("Slipway is ready for work");
}
