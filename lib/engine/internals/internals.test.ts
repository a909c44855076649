import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { pulumiCli } from "@/test/support/prepare";
import { childEnvironment } from "../engine";
import { asDeclared } from "./records";
import { encrypterOf, newEncryptionSalt } from "./stack-key";
import { State } from "./state";
import { stateStore } from "./state-store";
import { encryptedSecret } from "./values";
import { TESTED_CLI, untestedCliWarning } from "./versions";

const urnOf = (type, name) => `urn:pulumi:lab::slipway::${type}::${name}`;
const thing = (id, more = {}) => ({
  urn: urnOf("cloud:a/b:B", id),
  type: "cloud:a/b:B",
  custom: true,
  id,
  ...more,
});
const stateOf = (resources, more = {}) => new State({ version: 3, deployment: { resources, ...more } });

test("the CLI opens the checkpoint and the secrets that Slipway writes, and Slipway reads what the CLI writes", async () => {
  const folder = mkdtempSync(join(tmpdir(), "slipway-internals-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const settings = {
    cli: await pulumiCli(),
    backend: { PULUMI_BACKEND_URL: pathToFileURL(folder).href },
    pulumiHome: folder,
  };
  const env = { ...childEnvironment(settings, folder), PULUMI_CONFIG_PASSPHRASE: "open sesame" };
  const pulumi = async (...args) =>
    (await promisify(execFile)(settings.cli, [...args, "--stack", "lab"], { cwd: folder, env })).stdout;
  writeFileSync(join(folder, "Pulumi.yaml"), "name: slipway\nruntime: nodejs\n");

  const salt = await newEncryptionSalt("open sesame");
  const password = encryptedSecret(
    "Planted-Secret-9",
    await encrypterOf({ passphrase: "open sesame", encryptionSalt: salt }),
  );
  const resources = [
    thing("one"),
    thing("two", { outputs: { password }, initErrors: ["failed"], deletedWith: thing("one").urn }),
  ];
  const store = stateStore(env);
  await store.prepare();
  await store.write(
    "lab",
    stateOf(resources, {
      manifest: {},
      secrets_providers: { type: "passphrase", state: { salt } },
    }).toCheckpoint("lab"),
  );

  const exported = await pulumi("stack", "export", "--show-secrets");
  expect(exported).toContain("Planted-Secret-9");
  expect(new State(JSON.parse(exported)).propertiesOf("two")).toEqual({ password: undefined });

  writeFileSync(join(folder, "exported.json"), exported.replace('"id": "one"', '"id": "uno"'));
  await pulumi("stack", "import", "--file", "exported.json");
  const text = await store.read("lab");
  const written = State.fromCheckpoint(text);
  expect(text).not.toContain("Planted-Secret-9");
  expect(written.encryptionSalt).toBe(salt);
  expect(written.resources).toMatchObject([
    { id: "uno" },
    { id: "two", initErrors: ["failed"], deletedWith: thing("one").urn },
  ]);
});

test("a failed creation is broken, and a failed update of a healthy resource is not", () => {
  const marked = { initErrors: ["failed"] };
  const state = stateOf([thing("new", marked), thing("updated", marked), thing("refreshed"), thing("fine")]);
  expect(state.brokenIds([{ id: "updated" }, { id: "refreshed", broken: true }])).toEqual([
    "new",
    "refreshed",
  ]);
});

test("what was read gives way to what was declared, or to nothing", () => {
  const state = stateOf([
    thing("one", { inputs: { count: 1 }, outputs: { count: 0, mode: "Default", status: "up" } }),
  ]);
  const [{ outputs }] = asDeclared(state, new Map([[thing("one").urn, ["count", "mode"]]])).resources;
  expect(outputs).toEqual({ count: 1, status: "up" });
});

test("any CLI but a tested one is warned of, and the container installs a tested one", () => {
  expect(Object.values(TESTED_CLI).map((version) => untestedCliWarning(`v${version}`))).toEqual([
    undefined,
    undefined,
  ]);
  expect(untestedCliWarning("v3.200.0")).toContain(TESTED_CLI.newest);
  expect(
    untestedCliWarning(/PULUMI_VERSION=(.*)/.exec(readFileSync("Dockerfile", "utf8"))[1]),
  ).toBeUndefined();
});
