import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { childEnvironment } from "@/lib/engine/engine";
import { stateStore } from "@/lib/engine/internals/state-store";
import { backendOf } from "@/lib/entry/cli/storage";
import { readSettings } from "@/lib/platform/settings";
import { pulumiCli } from "../support/prepare";
import { keepToLoopback } from "../support/proxy";

const backendAt = (SLIPWAY_STATE_URL) =>
  backendOf(readSettings({ SLIPWAY_STATE_URL, AWS_ACCESS_KEY_ID: "key", AWS_SECRET_ACCESS_KEY: "secret" }));

test.each([
  "use_path_style=true&disable_https=true",
  "s3ForcePathStyle=true&disableSSL=true",
  "s3ForcePathStyle=1&use_path_style=True&disable_https=t",
])("with %s, the server and the CLI look for the state in one place", async (options) => {
  const paths = [];
  const store = createServer(({ url }, response) => {
    paths.push(url);
    response.end("version: 1\n");
  }).listen(0, "127.0.0.1");
  await once(store, "listening");
  const [scratch, fence] = [mkdtempSync(join(tmpdir(), "slipway-state-")), keepToLoopback()];
  onTestFinished(() => {
    fence.mockRestore();
    store.close().closeAllConnections();
    rmSync(scratch, { recursive: true });
  });
  const backend = backendAt(`s3://bucket/lab?region=r&endpoint=127.0.0.1:${store.address().port}&${options}`);
  await stateStore(backend).prepare();
  const cli = await pulumiCli();
  const env = childEnvironment({ cli, backend, pulumiHome: scratch }, scratch);
  await promisify(execFile)(cli, ["whoami"], { env, cwd: scratch });
  expect(paths.filter((path) => path === "/bucket/lab/.pulumi/meta.yaml").length).toBeGreaterThan(1);
});

test.each(["use_path_style=yes", "disableSSL=true&disable_https=false"])("%s stops the start", (options) => {
  expect(() => backendAt(`s3://bucket?${options}`)).toThrow("SLIPWAY_STATE_URL must be");
});
