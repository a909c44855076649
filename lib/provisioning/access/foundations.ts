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
import { lockOf, lockOn, teamTemplate } from "../store/template-locks";
import { hasRelation, requireRelation } from "./relations";

interface Proposed {
  blueprintId: string;
  spec: JsonObject;
  deploymentId?: string;
  templateId?: string;
}

/** Edit, if the proposal is an edit. */
export async function toProposal(ctx: Context, { deploymentId }: Proposed): Promise<void> {
  if (deploymentId) await requireRelation(ctx, await teamDeployment(ctx, deploymentId), "edit");
}

/**
 * The same, and Edit on each deployment that the spec builds on: a pool reaches into its cluster, and a mount into its
 * file system. One of those that no deployment manages is the operators'. What a locked template names is allowed.
 */
export async function toProposalAndFoundations(ctx: Context, proposed: Proposed): Promise<void> {
  await toProposal(ctx, proposed);
  const { db, actor } = ctx;
  if (isAtLeast(actor.role, "operator")) return;

  const { deploymentId, templateId } = proposed;
  const deployment = deploymentId ? await teamDeployment(ctx, deploymentId) : undefined;
  const blueprintId = deployment?.blueprintId ?? proposed.blueprintId;
  const blueprint = await loadBlueprint(blueprintId);
  const running = deployment && (await runningSpec(db, deployment));
  const lock = deployment
    ? await lockOn(db, deployment)
    : templateId && lockOf(await teamTemplate(ctx, templateId, blueprintId));
  const { filled, values } = blueprint.read(
    lock ? { ...omit(lock.spec, lock.open), ...pick(proposed.spec, lock.open) } : proposed.spec,
    running,
  );
  const known = leaves(running).map(([, value]) => value);
  const chosen = leaves(lock ? pick(values, lock.open) : values).filter(
    ([, value]) => !known.includes(value),
  );
  const holders = await holdersOf(
    db,
    actor.teamId,
    chosen.map(([, value]) => String(value)),
  );

  for (const [path, value] of chosen) {
    const holder = holders.find(({ resources }) => resources.some(({ id }) => id === value));
    if (holder && !(await hasRelation(ctx, holder, "edit")))
      throw invalid([{ path: rootOf(path), code: "notShared", params: { name: holder.name } }]);
    if (!holder && filled.some((one) => one.value === value && one.field.givesAccess))
      throw invalid([{ path: rootOf(path), code: "notManaged" }]);
  }
}
