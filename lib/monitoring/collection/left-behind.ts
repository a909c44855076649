import { subDays } from "date-fns";
import { and, eq, gte, inArray, isNotNull, isNull, or } from "drizzle-orm";
import { groupBy } from "es-toolkit";
import { deployments } from "@/lib/provisioning/tables";
import { nodes } from "../tables";
import type { CollectionPass } from "./collection-pass";

/** A node is looked for this long, in case the cloud did not answer at first. */
const LOOK_BACK_DAYS = 7;

/** Finds out which subscription machines still exist after they have left their deployment. */
export async function collectLeftBehind(pass: CollectionPass): Promise<void> {
  const { db, account } = pass;
  const former = await db
    .select({ id: nodes.id, deploymentId: nodes.deploymentId, region: deployments.region })
    .from(nodes)
    .innerJoin(deployments, eq(deployments.id, nodes.deploymentId))
    .where(
      and(
        eq(deployments.accountId, account.id),
        isNull(deployments.removedAt),
        eq(nodes.billing, "subscription"),
        isNotNull(nodes.goneAt),
        or(eq(nodes.leftBehind, true), gte(nodes.goneAt, subDays(pass.at, LOOK_BACK_DAYS))),
      ),
    );
  for (const [deploymentId, own] of Object.entries(groupBy(former, (node) => node.deploymentId))) {
    const ids = own.map(({ id }) => id);
    const existing = await pass.ask("fleet", () =>
      pass.monitor.region(String(own[0]?.region)).existing?.(ids),
    );
    if (!existing) continue;
    await db
      .update(nodes)
      .set({ leftBehind: inArray(nodes.id, existing) })
      .where(and(eq(nodes.deploymentId, deploymentId), inArray(nodes.id, ids)));
  }
}
