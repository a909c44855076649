import { teamAccount } from "@/lib/accounts/access";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { catalogFor } from "@/lib/catalog/catalog";
import type { Context } from "@/lib/context";
import { dependentsOf, type Dependent } from "@/lib/deployments/dependents";
import { teamDeployment } from "@/lib/deployments/store";
import { isAppError } from "@/lib/errors";
import { authorize } from "@/lib/teams/roles";
import { doomedIds } from "./status";
import { teamRun } from "./store";

/** What a plan's deletions reach beyond its own stack, as things stand now. */
export interface Impact {
  /** These block the run until they are destroyed. */
  dependents: Dependent[];
  /** The names of what no deployment manages and the cloud would delete too. Absent if the cloud did not say. */
  occupants?: string[];
}

export async function getImpact(ctx: Context, runId: unknown): Promise<Impact> {
  authorize(ctx.actor, "read");
  const { db, actor } = ctx;
  const run = await teamRun(db, actor.teamId, runId);
  const deployment = await teamDeployment(db, actor.teamId, run.deploymentId);
  const doomed = run.plan ? doomedIds(run.plan) : [];
  const dependents = await dependentsOf(db, deployment, doomed);
  const catalog = catalogFor(
    ctx,
    await teamAccount(db, actor.teamId, deployment.accountId),
    deployment.region,
  );
  try {
    const inside = await (await loadBlueprint(deployment.blueprintId)).occupants(doomed, catalog);
    const unmanaged = inside.filter(
      ({ value }) => !dependents.some(({ resourceIds }) => resourceIds.includes(value)),
    );
    return { dependents, occupants: unmanaged.map(({ label, value }) => label ?? value) };
  } catch (error) {
    if (!isAppError(error)) throw error;
    return { dependents };
  }
}
