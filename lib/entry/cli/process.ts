import { once } from "node:events";
import type { Server } from "node:http";
import { messageOf, StartError } from "@/lib/platform/errors";
import type { RunningServices } from "./services";

const SIGNAL_ECHO_MS = 1000;

export async function listen(server: Server, host: string, port: number, setting: string): Promise<void> {
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    const cause = messageOf(error);
    throw new StartError(
      cause.includes("EADDRINUSE")
        ? `Port ${port} on ${host} is in use. Stop what uses it, or set ${setting}.`
        : `Cannot listen on ${host}, port ${port} (${cause}). Check HOST and ${setting}.`,
    );
  }
}

/** Pages are served until the runs have drained, so that people can watch those end. */
export function stopOnSignal(services: RunningServices, server?: Server): void {
  let firstAt: number | undefined;
  async function stop(): Promise<void> {
    // npm passes on a Ctrl+C that the terminal has already delivered.
    if (firstAt && Date.now() - firstAt < SIGNAL_ECHO_MS) return;
    if (firstAt) process.exit(1);
    firstAt = Date.now();
    services.log.info("Stopping once the runs in progress have ended. A second signal interrupts them.");
    await services.drain();
    server?.close().closeAllConnections();
    await services.stop();
    process.exit(0);
  }
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => void stop());
}
