import { loadBlueprint } from "@/lib/blueprints/registry";
import { openCatalog } from "@/lib/identity/accounts/catalog";
import { Id, operation } from "@/lib/identity/core/operation";
import { isAppError } from "@/lib/platform/errors";
import { deletedIds } from "../core/plan";
import { type Dependent, dependentsOf } from "../store/dependents";
import { teamDeployment } from "../store/deployments";
import { teamRun } from "../store/runs";

/** What a plan's deletions reach beyond its own stack, as things stand now. */
export interface Impact {
  /** These block the run until they are destroyed. */
  dependents: Dependent[];
  /** The names of what no deployment manages and the cloud would delete too. Absent if the cloud did not say. */
  occupants?: string[];
}

export const getImpact = operation({
  route: "GET /runs/{runId}/impact",
  summary: "Say what a plan's deletions reach",
  query: "impact",
  permission: "read",
  input: Id,
  async run(ctx, runId): Promise<Impact> {
    const run = await teamRun(ctx, runId);
    const deployment = await teamDeployment(ctx, run.deploymentId);
    const doomed = run.plan ? deletedIds(run.plan) : [];
    const dependents = await dependentsOf(ctx.db, deployment, doomed);
    const catalog = await openCatalog(ctx, deployment);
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
  },
});
