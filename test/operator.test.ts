import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { getTableColumns, isTable, sql } from "drizzle-orm";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { PROVIDER_PACKAGES } from "@/lib/clouds/registry";
import { archiveOf } from "@/lib/engine/plugins";
import { SEALED } from "@/lib/entry/cli/rotate-key";
import { withStorage } from "@/lib/entry/cli/storage";
import { readSettings } from "@/lib/platform/settings";
import { unpackFixture } from "./support/fixtures";
import { pulumiCli } from "./support/prepare";
import { Server } from "./support/server";
import { ADMIN_TOKEN, Caller } from "./support/web";

const scratch = mkdtempSync(join(tmpdir(), "slipway-operator-"));
const server = new Server({ SLIPWAY_SANDBOX_PACE: "0" }, unpackFixture("schema-5.tar.br"));
const admin = new Caller(server, ADMIN_TOKEN);
const emptyServer = (name, env = {}) => new Server(env, join(scratch, name));
afterAll(() => server.remove().then(() => rmSync(scratch, { recursive: true })));

test("a backup holds the key only when asked, and restores only whole, with its key, into an empty place", async () => {
  const file = join(scratch, "backup.gz");
  await server.command("backup", file);
  const key = readFileSync(join(server.folder, "secret.key"), "utf8").trim();
  expect(gunzipSync(readFileSync(file)).toString()).not.toContain(key);
  writeFileSync(`${file}.cut`, readFileSync(file).subarray(0, -5));
  const copy = emptyServer("copy", { SLIPWAY_SECRET_KEY: key });
  await Promise.all([
    expect(emptyServer("a").command("restore", file)).rejects.toThrow("holds no key"),
    expect(emptyServer("b", { SLIPWAY_SECRET_KEY: "0".repeat(64) }).command("restore", file)).rejects.toThrow(
      "not the one",
    ),
    expect(copy.command("restore", `${file}.cut`)).rejects.toThrow("not a whole Slipway backup"),
    expect(server.command("restore", file)).rejects.toThrow("not empty"),
  ]);
  await copy.command("restore", file);
  await copy.command("backup", `${file}.again`);
  const linesOf = (path) => gunzipSync(readFileSync(path)).toString().split("\n").slice(1).sort();
  // The copy has been migrated, so it may have more columns but no fewer entries.
  expect(linesOf(`${file}.again`).filter((line) => !line.startsWith('{"table"'))).toEqual(
    linesOf(file).filter((line) => !line.startsWith('{"table"')),
  );
  expect(linesOf(`${file}.again`)).toHaveLength(linesOf(file).length);
});

test("a rotation covers every sealed column", () => {
  const sealed = Object.values(import.meta.glob("../lib/**/tables.ts", { eager: true }))
    .flatMap(Object.values)
    .filter(isTable)
    .flatMap((table) => Object.keys(getTableColumns(table)).filter((name) => name.startsWith("sealed")));
  expect(SEALED.map(([, column]) => column.name).sort()).toEqual(sealed.sort());
});

test("after a rotation everything opens with the new key, and nothing with the old", async () => {
  const old = readFileSync(join(server.folder, "secret.key"), "utf8");
  await server.command("rotate-key");
  await expect(new Server({ SLIPWAY_SECRET_KEY: old }, server.folder).command("serve")).rejects.toThrow(
    "not the one",
  );
  await server.start();
  const { id } = (await admin.api("GET", "/deployments")).data.find(({ name }) => name === "volcengine-ecs");
  expect(
    await admin.rested((await admin.api("PATCH", `/deployments/${id}`, { spec: {} })).runId),
  ).toMatchObject({ status: "succeeded" });
  expect(await admin.api("GET", `/deployments/${id}/connect`)).not.toEqual([]);
  await server.stop();
});

test("the doctor installs plugins from a mirror or a folder, and names a lost state", async () => {
  const mirror = join(scratch, "mirror");
  mkdirSync(mirror);
  for (const pkg of PROVIDER_PACKAGES) {
    const { name } = pkg;
    writeFileSync(join(scratch, `pulumi-resource-${name}`), "#!/bin/sh\n", { mode: 0o755 });
    execFileSync("tar", ["-czf", join(mirror, archiveOf(pkg)), "-C", scratch, `pulumi-resource-${name}`]);
  }
  const site = createServer(({ url }, response) => response.end(readFileSync(join(mirror, url)))).listen(
    0,
    "127.0.0.1",
  );
  await once(site, "listening");
  onTestFinished(() => void site.close());
  for (const [name, source] of [
    ["by-url", `http://127.0.0.1:${site.address().port}`],
    ["by-folder", mirror],
  ]) {
    expect(
      (await emptyServer(name, { SLIPWAY_PLUGIN_SOURCE: source }).command("doctor", "--install-plugins"))
        .stdout,
    ).toMatch(/Fetching pulumi-resource-alicloud[^]*ok +volcengine +plugin/);
  }

  expect((await server.command("doctor")).stdout).toMatch(/ok +key[^]*ok +stacks +8 readable/);
  rmSync(join(server.folder, "state/.pulumi/stacks"), { recursive: true });
  await expect(server.command("doctor")).rejects.toMatchObject({
    stdout: expect.stringMatching(/FAIL stacks +The state of .*ack-cluster/),
  });
});

test("the start and the doctor warn of a CLI that was not tested", async () => {
  const cli = join(scratch, "pulumi");
  writeFileSync(cli, `#!/bin/sh\n[ "$1" = version ] && echo v3.200.0 || exec "${await pulumiCli()}" "$@"\n`, {
    mode: 0o755,
  });
  const other = new Server({ SLIPWAY_PULUMI_PATH: cli });
  onTestFinished(() => other.remove());
  await other.start();
  await other.stop();
  expect(other.output).toContain("3.200.0 has not been tested");
  expect((await other.command("doctor")).stdout).toMatch(
    /warn +\w+ +Pulumi CLI v?3.200.0 has not been tested/,
  );
});

test("a newer schema stops the start", async () => {
  await withStorage(readSettings({ SLIPWAY_DATA_DIR: server.folder }), ({ db }) =>
    db.execute(sql`insert into drizzle.__drizzle_migrations (hash) values ('later')`),
  );
  await expect(server.command("serve")).rejects.toThrow("A newer Slipway wrote this data");
});
