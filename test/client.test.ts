import { execFile } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Server } from "./support/server";
import { ADMIN_TOKEN, Caller, UNATTENDED } from "./support/web";

const server = new Server(UNATTENDED);
const admin = new Caller(server, ADMIN_TOKEN);
beforeAll(() => server.start());
afterAll(() => server.remove());

const slipway = (args, input = "") =>
  new Promise((resolve) => {
    const env = { XDG_CONFIG_HOME: server.folder, ROOT_PASSWORD: "Planted-Secret-7" };
    execFile(
      process.execPath,
      [server.cli, ...args.split(" ")],
      { env, cwd: server.folder },
      (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }),
    ).stdin.end(input);
  });

test("a script signs in, applies a file twice, waits for an approval and destroys", async () => {
  const spec = readFileSync("test/fixtures/instances.yaml", "utf8")
    .replace("keyPairName: lab-key", "loginMethod: password")
    .replace("instanceCount: 4", "instanceCount: 1");
  writeFileSync(join(server.folder, "render.yaml"), spec);
  expect(await slipway(`login ${server.url}`, "wrong\n")).toMatchObject({ code: 1 });
  expect(await slipway(`login ${server.url}`, `${ADMIN_TOKEN}\r\n`)).toMatchObject({ code: 0 });
  expect(statSync(join(server.folder, "slipway/login.json")).mode & 0o777).toBe(0o600);

  const file = "-f render.yaml --secret password=ROOT_PASSWORD";
  expect(await slipway(`plan ${file} --detailed-exitcode`)).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(/\+ create instance-1[^]*Per month/),
  });
  expect(await slipway(`apply ${file}`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Nothing was applied"),
  });
  const applied = await slipway(`apply ${file}`, "yes\n");
  expect(applied).toMatchObject({ code: 0, stdout: expect.stringContaining("instance-1: create done") });
  expect(applied.stdout).not.toContain("Planted");
  const again = await slipway("apply -f render.yaml --auto-approve --json");
  expect([again.code, JSON.parse(again.stdout)]).toMatchObject([0, { changed: false, run: { revision: 1 } }]);
  expect(JSON.parse((await slipway("list --json --tag release")).stdout)).toMatchObject([
    { name: "render", status: "ready" },
  ]);
  expect((await slipway("logs render --run 1")).stdout).toContain("instance-1: create done");

  await admin.api("PUT", "/policy", { destructive: true });
  const held = await slipway("destroy render --auto-approve --json");
  const { code, run } = JSON.parse(held.stdout);
  expect([held.code, code]).toEqual([1, "needsApproval"]);
  const approver = await admin.invite("admin", "approver@example.com");
  await approver.api("POST", `/runs/${run.id}/reviews`, { kind: "approve" });
  expect(await slipway("destroy render --auto-approve")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("destroy complete"),
  });
});

test("a file of 19 MB is read over the API, and one of 21 MB is refused", async () => {
  const state = (size) =>
    JSON.stringify({
      version: 4,
      padding: "a".repeat(size * 2 ** 20),
      resources: [
        { type: "volcengine_ecs_instance", name: "a", instances: [{ attributes: { colour: "red" } }] },
      ],
    });
  const [loaded] = await admin.api("POST", "/spec-files", { text: state(19) });
  expect(loaded.notes).toContain("volcengine_ecs_instance.a.colour: The wizard has no field for it.");
  expect((await admin.request("POST", "/spec-files", { text: state(21) })).status).toBe(413);
  expect(
    await admin.api("POST", "/spec-files", { text: readFileSync("test/fixtures/main.tf", "utf8") }),
  ).toMatchObject([{ blueprintId: "ack-node-pool" }]);
});
