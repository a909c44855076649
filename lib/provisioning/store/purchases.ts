import type { Spending } from "@/lib/identity/core/spending";
import { dayOf } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { inBatches } from "@/lib/platform/db/rows";
import { purchases } from "../tables";

export function recordPurchases(db: Db, deploymentId: string, orders: Spending["upfront"]): Promise<void> {
  const rows = orders
    .filter(({ amount }) => Number(amount) > 0)
    .map((order) => ({ ...order, deploymentId, day: dayOf(new Date()) }));
  return inBatches(rows, (batch) => db.insert(purchases).values(batch));
}
