import { accessTo } from "@/lib/accounts/access";
import type { Services } from "@/lib/context";
import { secretsOf } from "@/lib/deployments/revisions";
import type { RunHooks } from "@/lib/engine/child-process";
import type { EngineResult, EngineTask } from "@/lib/engine/types";
import { messageOf } from "@/lib/errors";
import { providerOf, stackOf, type Work } from "./engine-task";
import { RunRefused } from "./open-stack";

/** Gives the engine one task on a deployment's stack, with its account's credentials. */
export async function callEngine(
  { clouds, engine, vault }: Services,
  { deployment, revision, account, blueprint }: Omit<Work, "run">,
  task: Pick<EngineTask, "goal"> & Partial<EngineTask>,
  hooks: Omit<RunHooks, "env"> = {},
): Promise<EngineResult> {
  const access = accessTo(vault, account);
  const cloud = await clouds.engineAccess(access);
  try {
    if (cloud.needsPlugin) {
      const log = (text: string): void =>
        hooks.onEvent?.({ type: "log", text, at: new Date().toISOString() });
      await engine
        .installPlugin(providerOf({ account, deployment }).package, log, hooks.signal)
        .catch((error) => Promise.reject(new RunRefused("pluginMissing", messageOf(error))));
    }
    const secrets = [...clouds.secretsOf(access), ...Object.values(secretsOf(vault, revision))];
    return await engine.run(
      {
        ...stackOf(vault, deployment),
        secrets,
        known: deployment.resources,
        autoscaled: blueprint.autoscaled(revision.spec),
        ...task,
      },
      { ...hooks, env: cloud.env },
    );
  } finally {
    cloud.close();
  }
}
