import { execFile } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { strFromU8, unzipSync } from "fflate";
import { PACKAGE_ROOT } from "@/lib/platform/paths";
import { pulumiCli } from "./prepare";

export function unzipped(zip) {
  return Object.fromEntries(
    Object.entries(unzipSync(Buffer.from(zip, "base64")))
      .filter(([path]) => !path.endsWith("/"))
      .map(([path, bytes]) => [path.split("/")[1], strFromU8(bytes)]),
  );
}

/** Follows an exported project's README in a folder of its own, and returns what `pulumi preview` counted. */
export async function previewWithPlainCli(files, cloudEnv, { checkTypes = false } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "slipway-export-"));

  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  // In place of `npm install`.
  symlinkSync(join(PACKAGE_ROOT, "node_modules"), join(folder, "node_modules"));

  const cli = await pulumiCli();
  const bin = join(folder, "bin");
  mkdirSync(bin);
  if (!existsSync(join(dirname(cli), "pulumi-language-nodejs"))) {
    writeFileSync(join(bin, "pulumi-language-nodejs"), `#!/bin/sh\nexec node "$LANGUAGE_HOST" "$@"\n`, {
      mode: 0o755,
    });
  }
  const env = {
    ...cloudEnv,
    PATH: [bin, dirname(cli), process.env.PATH].join(delimiter),
    HOME: folder,
    USER: "test",
    LANGUAGE_HOST: join(PACKAGE_ROOT, "test/support/language-host.js"),
    PULUMI_BACKEND_URL: `file://${folder}`,
    PULUMI_CONFIG_PASSPHRASE: "the user's own",
    PULUMI_SKIP_UPDATE_CHECK: "true",
    PULUMI_NODEJS_TRANSPILE_ONLY: String(!checkTypes),
  };
  const pulumi = (...args) =>
    promisify(execFile)(cli, args, { cwd: folder, env }).catch((error) =>
      Promise.reject(new Error(error.stdout + error.stderr)),
    );
  try {
    await pulumi("stack", "init", "main");
    await pulumi("stack", "import", "--file", "state.json");
    return JSON.parse((await pulumi("preview", "--json")).stdout).changeSummary;
  } finally {
    rmSync(folder, { recursive: true });
  }
}
