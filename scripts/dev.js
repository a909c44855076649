import { spawn } from "node:child_process";
import { once } from "node:events";
import { forgetBuild, install, root } from "./prepare.js";

// Next reloads the pages by itself. The worker runs from the bundles, so a change to its code restarts the server.

install();
forgetBuild();
const { context } = await import("esbuild");
const { debounce } = await import("es-toolkit");
const { BUNDLES } = await import("./bundle-server.js");

let server;
let restarting = Promise.resolve();

async function stop() {
  if (server?.kill()) await once(server, "exit");
}

async function restart() {
  await stop();
  server = spawn(process.execPath, ["--enable-source-maps", "dist/cli.js", "serve", "--dev"], {
    cwd: root,
    stdio: "inherit",
  });
}

// One edit can rebuild several bundles.
const restartSoon = debounce(() => (restarting = restarting.then(restart)), 500);
const onRebuild = {
  name: "restart",
  setup: (build) => build.onEnd(({ errors }) => void (errors.length === 0 && restartSoon())),
};
for (const options of BUNDLES) await (await context({ ...options, plugins: [onRebuild] })).watch();

for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => stop().then(() => process.exit()));
