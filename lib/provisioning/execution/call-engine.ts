import { CLOUD_PROFILES } from "@/lib/clouds/registry";
import type { RunHooks } from "@/lib/engine/child-process";
import type { EngineResult, EngineTask } from "@/lib/engine/types";
import { accessTo } from "@/lib/identity/accounts/access";
import type { WorkerServices } from "@/lib/identity/core/context";
import { messageOf } from "@/lib/platform/errors";
import { type LoadedDeployment, stackOf } from "../store/loaded-deployment";
import { secretsOf } from "../store/revisions";
import { RunRefused } from "./open-stack";

/** Gives the engine one task on a deployment's stack, with its account's credentials. */
export async function callEngine(
  { clouds, engine, vault }: WorkerServices,
  { deployment, revision, account, blueprint }: LoadedDeployment,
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
        .installPlugin(CLOUD_PROFILES[account.cloud].package, log, hooks.signal)
        .catch((error) => Promise.reject(new RunRefused("pluginMissing", messageOf(error))));
    }
    const secrets = [...clouds.secretsOf(access), ...Object.values(secretsOf(vault, revision))];
    return await engine.run(
      {
        ...stackOf(vault, deployment),
        secrets,
        known: deployment.resources,
        cloudOwned: blueprint.cloudOwned(revision.spec),
        ...task,
      },
      { ...hooks, env: cloud.env },
    );
  } finally {
    cloud.close();
  }
}
