import { execFile } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import type { Page } from "@playwright/test";
import { delay, medianBy } from "es-toolkit";
import { build } from "esbuild";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { createClouds } from "@/lib/clouds/clouds";
import { providerOf } from "@/lib/clouds/registry";
import type { Access } from "@/lib/clouds/types";
import { childEnvironment } from "@/lib/engine/engine";
import { newCode } from "@/lib/identity/core/codes";
import { PACKAGE_ROOT } from "@/lib/platform/paths";
import type { DeploymentView } from "@/lib/provisioning/deployments/get-deployment";
import { startSandbox } from "@/lib/sandbox/sandbox";
import { fromPressTo, withPage } from "./browser";
import { benchCli, CLUSTER, freshName, type Installation, withInstallation } from "./installation";
import { interleaved, ratios, type Report, timed } from "./report";

const ROUNDS = 7;
/** People read between two presses. It also lets each side start on a quiet machine. */
const PAUSE_MS = 1500;
const BASELINE = join(PACKAGE_ROOT, ".cache/baseline.cjs");

interface Times {
  plan: number;
  apply?: number;
}

async function inWizard(page: Page): Promise<Times> {
  await page.goto("/new/ehpc-cluster");
  await page.getByLabel("Name", { exact: true }).fill(freshName());
  await page.getByRole("combobox", { name: "Key pair" }).click();
  await page.getByRole("option", { name: CLUSTER.spec.keyPairName }).click();
  await page.getByText("CN¥").first().waitFor();
  await delay(PAUSE_MS);
  const plan = await fromPressTo(page, "Review plan", "6 to create");
  await delay(PAUSE_MS);
  return { plan, apply: await fromPressTo(page, "Apply", "The plan was applied.") };
}

/** The same spec's program, against a Sandbox of its own. */
async function startBaseline(
  slipway: Installation,
): Promise<{ run(mode: string, stack: string): Promise<string>; close(): void }> {
  await build({
    entryPoints: [join(PACKAGE_ROOT, "bench/baseline.ts")],
    outfile: BASELINE,
    bundle: true,
    platform: "node",
    format: "cjs",
    external: ["@pulumi/*"],
    define: { "import.meta.url": "__filename" },
  });
  const { deployment } = await slipway.planCluster();
  const { spec } = await slipway.api<DeploymentView>("GET", `/deployments/${deployment.id}`);
  const blueprint = await loadBlueprint(CLUSTER.blueprintId);
  const folder = mkdtempSync(join(slipway.folder, "baseline-"));
  const sandbox = await startSandbox({ folder, signingKey: newCode(), pace: 0 });
  const settings = {
    cli: await benchCli(),
    backend: { PULUMI_BACKEND_URL: pathToFileURL(folder).href },
    pulumiHome: folder,
  };
  const access: Access = {
    cloud: "alibaba",
    sandbox: true,
    credentials: sandbox.issueCredentials("alibaba"),
  };
  return {
    close: sandbox.close,
    async run(mode, stack) {
      const cloud = await (await createClouds(sandbox)).engineAccess(access);
      const program = {
        provider: providerOf("alibaba", {}, CLUSTER.region),
        ...blueprint.program(spec, { ...deployment, name: stack }),
      };
      // The floor gets Slipway's tuning of the CLI too.
      const env = {
        ...childEnvironment(settings, folder),
        ...cloud.env,
        PULUMI_CONFIG_PASSPHRASE: stack,
        ...(mode !== "floor" && { GOGC: undefined }),
      };
      return (
        await promisify(execFile)(process.execPath, [BASELINE, mode, stack, JSON.stringify(program)], {
          env,
          cwd: folder,
        }).finally(cloud.close)
      ).stdout;
    },
  };
}

export function benchRuns(): Promise<Report> {
  return withInstallation((slipway) =>
    withPage(slipway, async (page) => {
      const baseline = await startBaseline(slipway);
      const samplesOf = await interleaved<"slipway" | "documented" | "floor", Times>(ROUNDS, {
        slipway: () => inWizard(page),
        async documented() {
          await delay(PAUSE_MS);
          const stack = freshName();
          return {
            plan: await timed(() => baseline.run("preview", stack)),
            apply: await timed(() => baseline.run("up", stack)),
          };
        },
        floor: async () => ({ plan: Number(await baseline.run("floor", freshName())) }),
      }).finally(baseline.close);
      const ms = (side: Parameters<typeof samplesOf>[0], phase: keyof Times): number =>
        medianBy(samplesOf(side), (times) => times[phase] ?? NaN);
      return ratios("median ms", [
        ["plan", ms("slipway", "plan"), ms("documented", "plan")],
        ["plan-floor", ms("slipway", "plan"), ms("floor", "plan")],
        ["apply", ms("slipway", "apply"), ms("documented", "apply")],
      ]);
    }),
  );
}
