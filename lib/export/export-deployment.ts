import { mapValues } from "es-toolkit";
import { strToU8, zipSync } from "fflate";
import { accessTo } from "@/lib/accounts/access";
import { audit } from "@/lib/audit/audit";
import { CLOUD_PROFILES } from "@/lib/clouds/credentials";
import type { Context } from "@/lib/context";
import { secretsOf } from "@/lib/deployments/revisions";
import { teamDeployment } from "@/lib/deployments/store";
import { summaryOf } from "@/lib/deployments/summaries";
import { AppError } from "@/lib/errors";
import { loadWork, programOf, stackOf } from "@/lib/runs/engine-task";
import { authorize } from "@/lib/teams/roles";
import { projectFiles } from "./project";

/** Only then do the state and the applied revision describe the same thing. */
async function requireAtRest(ctx: Context, id: unknown): Promise<void> {
  const { status, openRun } = await summaryOf(ctx, id);
  if (status !== "ready" || openRun?.status === "applying" || openRun?.status === "applyQueued")
    throw new AppError("notExportable");
}

/** A zip of a standalone Pulumi project with its state. */
export async function exportDeployment(
  ctx: Context,
  id: unknown,
): Promise<{ fileName: string; zip: Uint8Array }> {
  authorize(ctx.actor, "deploy");
  const { db, actor, vault, clouds, engine } = ctx;
  await requireAtRest(ctx, id);
  const deployment = await teamDeployment(db, actor.teamId, id);
  const work = await loadWork(db, deployment, deployment.appliedRevision);
  const { account, revision } = work;
  const secrets = [
    ...clouds.secretsOf(accessTo(vault, account)),
    ...Object.values(secretsOf(vault, revision)),
  ];
  const { exported: state, failure } = await engine.run({
    ...stackOf(vault, deployment),
    goal: { kind: "export" },
    secrets,
  });
  if (!state) throw new Error(`The state could not be read: ${failure?.message}`);
  await requireAtRest(ctx, id);

  const program = programOf(work, revision.spec);
  const files = projectFiles({
    ...deployment,
    program,
    state,
    credentialVariables: CLOUD_PROFILES[account.cloud].credentialVariables,
  });
  await audit(db, actor, "deployment.export", deployment.id, { revision: revision.number });
  return {
    fileName: `${deployment.name}.zip`,
    zip: zipSync({ [deployment.name]: mapValues(files, (text) => strToU8(text)) }),
  };
}
