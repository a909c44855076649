import { execFile, spawn } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { omitBy, uniq } from "es-toolkit";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { PACKAGE_ROOT } from "@/lib/platform/paths";
import { Server } from "./support/server";
import { ADMIN, ADMIN_TOKEN, Caller, UNATTENDED } from "./support/web";

const run = (cwd, command, ...args) =>
  promisify(execFile)(command, args, {
    cwd,
    maxBuffer: Infinity,
    timeout: 480_000,
    env: omitBy(process.env, (_value, name) => /^(npm_(?!config_registry)|NODE_ENV|VITEST)/.test(name)),
  });

const SOURCES = {
  async "npm pack"(folder) {
    await run(PACKAGE_ROOT, "npm", "pack", "--ignore-scripts", "--pack-destination", folder);
    return join(
      folder,
      readdirSync(folder).find((file) => file.endsWith(".tgz")),
    );
  },
  "a git URL": async () => `git+${pathToFileURL(PACKAGE_ROOT).href.replace(/\/$/, "")}`,
};

// Both installs go into one folder, so that the second need not unpack the same dependencies again.
let folder;
beforeAll(() => {
  folder = mkdtempSync(join(tmpdir(), "slipway-install-"));
  // A busy disk takes minutes to delete this many files, and nothing needs to wait for that.
  return () => spawn("rm", ["-rf", folder], { detached: true, stdio: "ignore" }).unref();
});

// It takes minutes and the registry, so it is CI's alone.
test.runIf(process.env.CI).each(Object.keys(SOURCES))(
  "installed from %s, `slipway serve` deploys a cluster",
  { timeout: 700_000 },
  async (source) => {
    const server = Object.assign(new Server(UNATTENDED), { cli: join(folder, "node_modules/.bin/slipway") });
    onTestFinished(() => server.remove());
    for (const earlier of ["node_modules/slipway", "package-lock.json"])
      rmSync(join(folder, earlier), { recursive: true, force: true });
    writeFileSync(join(folder, "package.json"), "{}");
    await run(
      folder,
      "npm",
      "install",
      "--no-audit",
      "--no-fund",
      "--prefer-offline",
      await SOURCES[source](folder),
    );

    expect(await server.start(), server.output).toBeUndefined();
    const admin = new Caller(server, ADMIN_TOKEN);
    expect(await admin.signIn(ADMIN)).toBeNull();
    const page = await (await admin.fetch("/new/ehpc-cluster")).text();
    for (const asset of uniq(page.match(/\/_next\/static\/[\w./~-]+/g)))
      expect((await admin.fetch(asset)).status, asset).toBe(200);
    const planned = await admin.planCluster("lab");
    await admin.call("confirmRun", { runId: planned.id });
    expect(await admin.rested(planned.id)).toMatchObject({
      status: "succeeded",
      deployment: { status: "ready" },
    });
    expect(server.output).not.toContain("unexpectedly");
  },
);
