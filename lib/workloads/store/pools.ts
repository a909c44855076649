import { eq, ne, sql } from "drizzle-orm";
import type { InTeam } from "@/lib/identity/core/context";
import { rowsWhere } from "@/lib/platform/db/rows";
import { type Deployment, deployments } from "@/lib/provisioning/tables";

/** Lists the deployments whose spec has ever named the cluster, which its pools' do. */
export function poolDeploymentsOf({ db }: InTeam, { id, accountId }: Deployment): Promise<Deployment[]> {
  const hasPool = sql`exists (select from revisions join claims on claims.resource_id = revisions.spec ->> 'clusterId'
    where revisions.deployment_id = deployments.id and claims.deployment_id = ${id})`;
  return rowsWhere(db, deployments, eq(deployments.accountId, accountId), ne(deployments.id, id), hasPool);
}
