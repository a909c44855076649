import { build } from "esbuild";
import { root } from "./prepare.js";

/** The two entry points that Next does not build: the command line and a run's child process. */
export async function bundleServer() {
  await build({
    absWorkingDir: root,
    entryPoints: { cli: "lib/cli/main.ts", "engine-child": "lib/engine/child/main.ts" },
    outdir: "dist",
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    target: "node20",
    sourcemap: true,
  });
}
