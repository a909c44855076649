import { priceOf } from "@/lib/blueprints/price";
import type { Context } from "@/lib/identity/core/context";
import { authorize } from "@/lib/identity/core/roles";
import { AppError, found } from "@/lib/platform/errors";
import type { JsonObject } from "@/lib/platform/json";
import { openProposal } from "@/lib/provisioning/deployments/proposal";
import { requireUnblocked } from "@/lib/provisioning/guardrails/findings";
import { policyOf } from "@/lib/provisioning/guardrails/team-policy";
import { startRun } from "@/lib/provisioning/runs/start-run";
import { lockDeployment } from "@/lib/provisioning/store/deployments";
import { loadDeployment, type LoadedDeployment } from "@/lib/provisioning/store/loaded-deployment";
import { saveRevision, specWithSecrets } from "@/lib/provisioning/store/revisions";

/** The spec's own count of nodes, where it has one. */
export function sizeOf({ blueprint, revision: { spec } }: LoadedDeployment): number | undefined {
  const field = blueprint.sizeField(spec);
  return field ? Number(spec[field]) : undefined;
}

function withSize({ blueprint }: LoadedDeployment, spec: JsonObject, size: number): JsonObject {
  return { ...spec, [found(blueprint.sizeField(spec))]: size };
}

/** Nodes that are added or removed by hand change the spec without a plan, so that change must pass what a plan would. */
export async function requireAllowedSize(
  ctx: Context,
  loaded: LoadedDeployment,
  size: number,
): Promise<void> {
  const { deployment, blueprint, revision } = loaded;
  const spec = withSize(loaded, revision.spec, size);
  const { values, issues } = blueprint.read(spec, spec);
  const faults = issues.filter(({ path }) => path === blueprint.sizeField(spec));
  if (faults.length > 0) throw new AppError("guardrail", { issues: faults });
  if (size <= Number(sizeOf(loaded))) return;

  const { catalog, guard } = await openProposal(ctx, { ...deployment, deploymentId: deployment.id, spec });
  const { findings } = await guard({ spec: values, price: await priceOf(blueprint, values, catalog) });
  requireUnblocked(findings);
  const { everyRun, abovePrice } = await policyOf(ctx.db, deployment.teamId);
  if (everyRun || abovePrice || findings.some(({ effect }) => effect === "approve"))
    authorize(ctx.actor, "manageTeam");
}

/** Plans the new size from what the cloud has now. The plan is empty, so the revision takes effect by itself. */
export async function recordSize(ctx: Context, deploymentId: string, size: number): Promise<void> {
  const deployment = await lockDeployment(ctx, deploymentId);
  const loaded = await loadDeployment(ctx.db, deployment, deployment.liveRevision);
  const { blueprint, revision: base } = loaded;
  const spec = withSize(loaded, specWithSecrets(ctx.vault, blueprint, base), size);
  const revision = await saveRevision(ctx, deploymentId, blueprint, spec, base);
  await startRun(ctx, { deploymentId, kind: "deploy", revision, refresh: true });
}
