import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import { inArray } from "drizzle-orm";
import { linkWithCode } from "@/lib/auth/codes";
import { completeSetup, issueSetupCode, needsSetup } from "@/lib/auth/setup";
import { adoptAdminToken } from "@/lib/auth/tokens";
import type { Services } from "@/lib/context";
import { runs } from "@/lib/db/schema";
import { messageOf, StartError } from "@/lib/errors";
import { PACKAGE_ROOT } from "@/lib/paths";
import { publicUrl, readSettings, type Settings } from "@/lib/settings";
import { frontDoor } from "./front-door";
import { type RunningServices, startServices } from "./services";

const SIGNAL_ECHO_MS = 1000;

async function listen(server: Server, { HOST, PORT }: Settings): Promise<void> {
  try {
    await once(server.listen(PORT, HOST), "listening");
  } catch (error) {
    const cause = messageOf(error);
    throw new StartError(
      cause.includes("EADDRINUSE")
        ? `Port ${PORT} on ${HOST} is in use. Stop what uses it, or set PORT.`
        : `Cannot listen on ${HOST}, port ${PORT} (${cause}). Check HOST and PORT.`,
    );
  }
}

async function startPages(services: Services, settings: Settings): Promise<RequestListener> {
  globalThis.slipwayServices = services;
  Object.assign(process.env, {
    NODE_ENV: "production",
    NEXTAUTH_URL: publicUrl(settings),
    NEXT_TELEMETRY_DISABLED: "1",
  });
  const { default: next } = await import("next");
  const app = next({ dir: PACKAGE_ROOT, hostname: settings.HOST, port: settings.PORT });
  await app.prepare();
  const handle = app.getRequestHandler();
  const admit = frontDoor(settings);
  return (request, response) => {
    admit(request, response);
    void handle(request, response);
  };
}

/** Returns the line that tells the operator where to go. */
async function welcome(services: Services, settings: Settings): Promise<string> {
  const url = publicUrl(settings);
  if (await needsSetup(services.db)) {
    const code = await issueSetupCode(services.db);
    const { SLIPWAY_ADMIN_EMAIL: email, SLIPWAY_ADMIN_PASSWORD: password } = settings;

    if (!email)
      return `Slipway is ready. Create the first admin at ${linkWithCode(settings, "/setup", code)}`;
    await completeSetup(services, { code, email, password, name: "Admin", teamName: "Default" });
  }
  if (settings.SLIPWAY_ADMIN_TOKEN) await adoptAdminToken(services.db, settings.SLIPWAY_ADMIN_TOKEN);
  return `Slipway is ready at ${url}`;
}

function stopOnSignal(services: RunningServices, server: Server): void {
  let firstAt: number | undefined;
  async function stop(): Promise<void> {
    // npm passes on a Ctrl+C that the terminal has already delivered.
    if (firstAt && Date.now() - firstAt < SIGNAL_ECHO_MS) return;
    if (firstAt) process.exit(1);
    firstAt = Date.now();
    const working = await services.db.$count(runs, inArray(runs.status, ["planning", "applying"]));
    if (working > 0)
      console.log(`Waiting for ${working} run(s) to finish. Press Ctrl+C again to interrupt them.`);
    await services.jobs.stop();
    server.close().closeAllConnections();
    await services.stop();
    process.exit(0);
  }
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => void stop());
}

export async function serve(): Promise<void> {
  const settings = readSettings(process.env);
  // The port is taken first, so that a busy one is reported before the slow steps.
  let respond: RequestListener = (_request, response) =>
    response.writeHead(503, { "retry-after": "2" }).end("Slipway is starting.\n");
  const server = createServer((request, response) => respond(request, response));
  await listen(server, settings);

  const services = await startServices(settings, console.log);
  const pages = await startPages(services, settings);
  const greeting = await welcome(services, settings);
  respond = pages;
  stopOnSignal(services, server);
  console.log(`Data is kept in ${settings.SLIPWAY_DATA_DIR}`);
  console.log(greeting);
}
