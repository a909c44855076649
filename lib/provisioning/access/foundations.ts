import { omit, pick } from "es-toolkit";
import { loadBlueprint } from "@/lib/blueprints/registry";
import type { Context } from "@/lib/identity/core/context";
import { isAtLeast } from "@/lib/identity/core/roles";
import { invalid } from "@/lib/platform/errors";
import { rootOf } from "@/lib/platform/issues";
import { type JsonObject, leaves } from "@/lib/platform/json";
import { holdersOf } from "../store/claims";
import { teamDeployment } from "../store/deployments";
import { runningSpec } from "../store/revisions";
import { lockOnProposal } from "../store/template-locks";
import { hasRelation, requireRelation } from "./relations";

interface Proposed {
  blueprintId: string;
  spec: JsonObject;
  deploymentId?: string;
  templateId?: string;
}

/** Requires Edit if the proposal edits a deployment. */
export async function toProposal(ctx: Context, { deploymentId }: Proposed): Promise<void> {
  if (deploymentId) await requireRelation(ctx, await teamDeployment(ctx, deploymentId), "edit");
}

/**
 * Also requires Edit on each deployment that the spec builds on, because a pool gives access to its cluster and a mount
 * to its file system. Only operators may build on what no deployment manages. A locked template's values are allowed.
 */
export async function toProposalAndFoundations(ctx: Context, proposed: Proposed): Promise<void> {
  const { db, actor } = ctx;
  if (isAtLeast(actor.role, "operator")) return;

  const { deploymentId } = proposed;
  const deployment = deploymentId ? await teamDeployment(ctx, deploymentId) : undefined;
  if (deployment) await requireRelation(ctx, deployment, "edit");
  const blueprint = await loadBlueprint(deployment?.blueprintId ?? proposed.blueprintId);
  const running = deployment && (await runningSpec(db, deployment));
  const lock = await lockOnProposal(ctx, deployment, proposed);
  const { filled, values } = blueprint.read(
    lock ? { ...omit(lock.spec, lock.open), ...pick(proposed.spec, lock.open) } : proposed.spec,
    running,
  );
  const known = leaves(running).map(([, value]) => value);
  const chosen = leaves(lock ? pick(values, lock.open) : values).filter(
    ([, value]) => !known.includes(value),
  );
  const ids = chosen.map(([, value]) => String(value));
  const managers = await holdersOf(db, actor.teamId, ids);

  for (const [path, value] of chosen) {
    const manager = managers.find(({ resources }) => resources.some(({ id }) => id === value));
    if (manager && !(await hasRelation(ctx, manager, "edit")))
      throw invalid([{ path: rootOf(path), code: "notShared", params: { name: manager.name } }]);
    if (!manager && filled.some((one) => one.value === value && one.field.givesAccess))
      throw invalid([{ path: rootOf(path), code: "notManaged" }]);
  }
}
