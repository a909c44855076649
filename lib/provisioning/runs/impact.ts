import { loadBlueprint } from "@/lib/blueprints/registry";
import { openCatalog } from "@/lib/identity/accounts/catalog";
import { Id, operation } from "@/lib/identity/core/operation";
import { ifRefused } from "@/lib/platform/errors";
import { deletedIds } from "../core/plan";
import { type Dependent, dependentsOf } from "../store/dependents";
import { teamDeployment } from "../store/deployments";
import { teamRun } from "../store/runs";

/** An impact says what a plan's deletions would affect beyond its own stack. */
export interface Impact {
  /** These block the run until they are destroyed. */
  dependents: Dependent[];
  /** The cloud would also delete these unmanaged resources. The list is absent if the cloud did not say. */
  occupants?: string[];
}

export const getImpact = operation({
  route: "GET /runs/{runId}/impact",
  summary: "Say what a plan's deletions reach",
  permission: "read",
  input: Id,
  async run(ctx, runId): Promise<Impact> {
    const run = await teamRun(ctx, runId);
    const deployment = await teamDeployment(ctx, run.deploymentId);
    const deleted = run.plan ? deletedIds(run.plan) : [];
    const dependents = await dependentsOf(ctx.db, deployment, deleted);
    const catalog = await openCatalog(ctx, deployment);
    const { occupants } = await loadBlueprint(deployment.blueprintId);
    const inside = await occupants(deleted, catalog).catch(ifRefused(() => undefined));
    const managed = dependents.flatMap(({ resourceIds }) => resourceIds);
    const unmanaged = inside?.filter(({ value }) => !managed.includes(value));
    return { dependents, occupants: unmanaged?.map(({ label, value }) => label ?? value) };
  },
});
