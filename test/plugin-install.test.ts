import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createEngine } from "@/lib/engine/engine";
import { archiveOf } from "@/lib/engine/plugins";
import { pulumiCli } from "./support/prepare";

const pkg = { name: "example", version: "1.0.0" };

/** A plugin's archive in a folder, and workers that share one home for plugins. */
async function sharedHome() {
  const folder = mkdtempSync(join(tmpdir(), "slipway-plugins-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "pulumi-resource-example"), "#!/bin/sh\n", { mode: 0o755 });
  execFileSync("tar", ["-czf", archiveOf(pkg), "pulumi-resource-example"], { cwd: folder });
  const settings = { cli: await pulumiCli(), backend: {}, pulumiHome: join(folder, "home") };
  return {
    folder,
    installed: join(settings.pulumiHome, "plugins/resource-example-v1.0.0"),
    installFrom: async (pluginSource) =>
      (await createEngine({ ...settings, pluginSource })).installPlugin(pkg, () => {}),
  };
}

test("a slow download leaves alone the plugin that another worker has installed meanwhile", async () => {
  const { folder, installed, installFrom } = await sharedHome();
  const mirror = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void mirror.close());
  await once(mirror, "listening");
  const slow = installFrom(`http://127.0.0.1:${mirror.address().port}`);
  const [, download] = await once(mirror, "request");
  await installFrom(folder);
  writeFileSync(join(installed, "in-use"), "");
  download.end(readFileSync(join(folder, archiveOf(pkg))));
  await slow;
  expect(existsSync(join(installed, "in-use"))).toBe(true);
});

test("an installation that was cut short is made again", async () => {
  const { folder, installed, installFrom } = await sharedHome();
  await installFrom(folder);
  rmSync(join(installed, "pulumi-resource-example"));
  writeFileSync(`${installed}.partial`, "");
  await installFrom(folder);
  expect([join(installed, "pulumi-resource-example"), `${installed}.partial`].map(existsSync)).toEqual([
    true,
    false,
  ]);
});
