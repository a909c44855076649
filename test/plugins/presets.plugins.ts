import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, describe, expect, test } from "vitest";
import which from "which";
import { BLUEPRINT_IDS, loadBlueprint } from "@/lib/blueprints/registry";
import { createClouds } from "@/lib/clouds/clouds";
import { CLOUD_PROFILES, providerOf } from "@/lib/clouds/registry";
import { createEngine } from "@/lib/engine/engine";
import { hasPlugin } from "@/lib/engine/internals/plugin-folder";
import { stackKeys } from "@/lib/engine/internals/stack-key";
import { State } from "@/lib/engine/internals/state";
import { stateStore } from "@/lib/engine/internals/state-store";
import { readSettings } from "@/lib/platform/settings";
import { startSandbox } from "@/lib/sandbox/sandbox";
import { pulumiCli } from "../support/prepare";
import { presetSpec } from "../support/presets";
import { openTofu, planWithOpenTofu } from "./opentofu";

// Every preset through the real providers' validation and plan. The Sandbox only fills in the pickers.

const folder = mkdtempSync(join(tmpdir(), "slipway-plugins-"));
const sandbox = await startSandbox({ folder, signingKey: "any", pace: 0 });
const clouds = await createClouds(sandbox);

// The credentials are made up, and whatever a provider would send ends at this proxy.
const deadEnd = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
await once(deadEnd, "listening");
const proxy = `http://127.0.0.1:${deadEnd.address().port}`;
const OFFLINE = {
  HTTPS_PROXY: proxy,
  HTTP_PROXY: proxy,
  https_proxy: proxy,
  http_proxy: proxy,
  NO_PROXY: "",
  no_proxy: "",
};

afterAll(() => {
  sandbox.close();
  deadEnd.close();
  rmSync(folder, { recursive: true });
});

const HOMES = [
  join(readSettings(process.env).SLIPWAY_DATA_DIR, "pulumi-home"),
  process.env.PULUMI_HOME ?? join(homedir(), ".pulumi"),
];

async function planWithPulumi(pulumiHome, program, env) {
  const backend = { PULUMI_BACKEND_URL: pathToFileURL(mkdtempSync(join(folder, "state-"))).href };
  const engine = await createEngine({ cli: await pulumiCli(), backend, pulumiHome });
  await stateStore(backend).prepare();
  await stateStore(backend).write("lab", new State().toCheckpoint("lab"));
  const { failure, planned } = await engine.run(
    { stack: "lab", ...(await stackKeys()()), goal: { kind: "deploy", program }, secrets: [] },
    { env: { ...env, PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true" } },
  );
  if (failure) throw new Error(failure.message);
  return planned.plan.steps.filter(({ action }) => action === "create").map(({ name }) => name);
}

/** The names of what the real provider plans to create. */
async function plan(program, cloud) {
  const { name, version } = program.provider.package;
  const dummies = CLOUD_PROFILES[cloud].credentialVariables.map((variable) => [variable, "dummy"]);
  const env = { ...OFFLINE, ...Object.fromEntries(dummies), ALIBABA_CLOUD_ECS_METADATA_DISABLED: "true" };
  const pulumiHome = HOMES.find((home) => hasPlugin({ pulumiHome: home }, { name, version }));
  if (pulumiHome) return planWithPulumi(pulumiHome, program, env);
  const [tofu, binary] = await Promise.all(
    ["tofu", `terraform-provider-${name}`].map((one) => which(one, { nothrow: true })),
  );
  if (tofu && binary)
    return planWithOpenTofu(await openTofu(name, binary, mkdtempSync(join(folder, "tofu-")), env), program);
  throw new Error(
    `The plugin ${name} ${version} is not installed in ${HOMES.join(" or ")}. ` +
      `Run "slipway doctor --install-plugins", or put tofu and terraform-provider-${name} on PATH.`,
  );
}

describe.each(BLUEPRINT_IDS)("%s", async (id) => {
  const blueprint = await loadBlueprint(id);

  async function programOf(preset) {
    const { spec, target } = await presetSpec(clouds, id, preset);
    const provider = providerOf(blueprint.cloud, {}, target.region);
    return { provider, ...blueprint.program(blueprint.read(spec).values, target) };
  }

  test.each(Object.keys(blueprint.presets))("the real provider plans the preset %s", async (preset) => {
    const program = await programOf(preset);
    expect((await plan(program, blueprint.cloud)).sort()).toEqual(
      program.resources.map(({ name }) => name).sort(),
    );
  });

  test("the real provider refuses an input that it does not have", async () => {
    const program = await programOf(Object.keys(blueprint.presets)[0]);
    const { resources, provider } = program;
    // An installed SDK would drop the input before the provider saw it, so there a required one goes instead.
    resources.at(-1).inputs = provider.package.sdk ? {} : { ...resources.at(-1).inputs, misspelt: "1" };
    await expect(plan(program, blueprint.cloud)).rejects.toThrow(/misspelt|required/i);
  });
});
