import { CLOUD_PROFILES } from "@/lib/clouds/registry";
import type { RunHooks } from "@/lib/engine/child-process";
import { type EngineResult, type EngineTask, logEvent } from "@/lib/engine/types";
import { accessTo, withdrawnRole } from "@/lib/identity/accounts/access";
import type { WorkerServices } from "@/lib/identity/core/context";
import type { Account } from "@/lib/identity/tables";
import { ifRefused, messageOf, type Problem } from "@/lib/platform/errors";
import type { Settings } from "@/lib/platform/settings";
import { type LoadedDeployment, stackOf } from "../store/loaded-deployment";
import { secretsOf } from "../store/revisions";
import { RunRefused } from "./open-stack";

/** Stops a run before it asks the cloud anything. The message is the entry that the server's setting lacks. */
export function requireAllowedRole(settings: Settings, account: Account): void {
  const role = withdrawnRole(settings, account);
  if (role) throw new RunRefused("roleNotAllowed", `${account.teamId}=${role}`);
}

/** Only an account with a role asks the cloud for its credentials. */
function refuseRun({ params = {} }: Problem): never {
  throw new RunRefused("roleNotAssumed", `${params.code}: ${params.message}`);
}

/** Gives the engine one task on a deployment's stack, with its account's credentials. */
export async function callEngine(
  { clouds, engine, settings, vault }: WorkerServices,
  { deployment, revision, account, blueprint }: LoadedDeployment,
  task: Pick<EngineTask, "goal"> & Partial<EngineTask>,
  hooks: Omit<RunHooks, "env"> = {},
): Promise<EngineResult> {
  requireAllowedRole(settings, account);
  const access = accessTo(vault, account);
  const log = (text: string): void => hooks.onEvent?.(logEvent(text));
  const cloud = await clouds.engineAccess(access, log).catch(ifRefused(refuseRun));
  try {
    if (cloud.needsPlugin) {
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
    await cloud.close();
  }
}
