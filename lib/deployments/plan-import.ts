import { and, eq, isNull, ne, or, sql } from "drizzle-orm";
import { pick } from "es-toolkit";
import { teamAccount } from "@/lib/accounts/access";
import type { Context } from "@/lib/context";
import { nameTaken } from "@/lib/db/conflicts";
import type { Db } from "@/lib/db/connection";
import { deployments, runs } from "@/lib/db/schema";
import type { ResourceRecord } from "@/lib/engine/types";
import { AppError, invalid } from "@/lib/errors";
import { parseInput, TypedText } from "@/lib/input";
import { type StartedRun, startRun } from "@/lib/runs/start-run";
import { createDeployment, PLACEMENT } from "./create-deployment";
import { DeploymentName } from "./name";
import { openProposal, Proposal } from "./proposal";
import { saveRevision } from "./revisions";

export const ImportRequest = Proposal.pick({ blueprintId: true, accountId: true, region: true }).extend({
  name: DeploymentName,
  resourceId: TypedText.min(1, "required").max(512),
});

/** Two stacks that own one resource would each undo the other's changes. */
export async function requireUnclaimed(
  tx: Db,
  teamId: string,
  resources: ResourceRecord[],
  exceptId?: string,
): Promise<void> {
  const holds = resources.flatMap(({ id }) =>
    [deployments.resources, runs.imports].map(
      (column) => sql`${column} @> ${JSON.stringify([{ id }])}::jsonb`,
    ),
  );
  const [holder] = await tx
    .select({ name: deployments.name })
    .from(deployments)
    .leftJoin(runs, and(eq(runs.deploymentId, deployments.id), isNull(runs.finishedAt)))
    .where(
      and(
        eq(deployments.teamId, teamId),
        isNull(deployments.removedAt),
        exceptId ? ne(deployments.id, exceptId) : undefined,
        or(...holds),
      ),
    );
  if (holder) throw new AppError("alreadyManaged", { params: holder });
}

/** Starts reading something that exists into a new deployment. It is adopted only when the run is confirmed. */
export async function planImport(ctx: Context, raw: unknown): Promise<StartedRun> {
  const request = parseInput(ImportRequest, raw);
  const { blueprint, catalog } = await openProposal(ctx, { ...request, spec: {} });
  const picked = (await catalog.list({ list: blueprint.adoption.list })).find(
    ({ value }) => value === request.resourceId,
  );
  if (!picked)
    throw invalid([{ path: "resourceId", code: "notOffered", params: { value: request.resourceId } }]);
  const imports = await blueprint.adoption.resources(picked, catalog);
  return ctx.db
    .transaction(async (tx) => {
      await teamAccount(tx, ctx.actor.teamId, request.accountId);
      await requireUnclaimed(tx, ctx.actor.teamId, imports);
      const deploymentId = await createDeployment(ctx, tx, request.blueprintId, pick(request, PLACEMENT));
      const revision = await saveRevision(ctx, tx, deploymentId, blueprint, {}, undefined);
      return startRun(ctx, tx, { deploymentId, kind: "import", revision, imports });
    })
    .catch(nameTaken("deployments_name"));
}
