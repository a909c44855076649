import { and, eq } from "drizzle-orm";
import { withoutStopped } from "@/lib/blueprints/partial-price";
import type { WorkerNode } from "@/lib/clouds/controls";
import type { Db } from "@/lib/platform/db/connection";
import { type Deployment, deployments } from "@/lib/provisioning/tables";

export async function priceStoppedMachines(
  db: Db,
  deployment: Deployment,
  nodes: WorkerNode[],
): Promise<void> {
  const { id, price, priceWhileStopped, resources } = deployment;
  const unbilled = nodes.filter(
    ({ state, keepsCharging, prepaid }) => state === "stopped" && !keepsCharging && !prepaid,
  );
  const names = resources
    .filter((resource) => unbilled.some((node) => node.id === resource.id))
    .map(({ name }) => name);
  if (!price || (names.length === 0 && !priceWhileStopped)) return;
  await db
    .update(deployments)
    .set({ priceWhileStopped: names.length > 0 ? withoutStopped(price, names) : null })
    // A run may have given it another price meanwhile.
    .where(and(eq(deployments.id, id), eq(deployments.price, price)));
}
