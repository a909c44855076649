import { and, eq, inArray, isNull } from "drizzle-orm";
import { memoize } from "es-toolkit";
import { asSystem, inTransaction, type Services } from "@/lib/identity/core/context";
import { enforcedBudgets } from "@/lib/monitoring/budgets/budget-status";
import { rowsWhere } from "@/lib/platform/db/rows";
import { installation } from "@/lib/platform/db/tables";
import { holdDueTimers } from "@/lib/provisioning/lifecycle/held-timers";
import { stopRun } from "@/lib/provisioning/store/runs";
import { runs } from "@/lib/provisioning/tables";
import { isOverBudget } from "@/lib/workloads/budgets/enforce-budgets";
import { POOL_TASKS } from "@/lib/workloads/core/names";
import { nodeTasks } from "@/lib/workloads/tables";

/** A restore stores a fact of this name for the first worker to find. */
export const RESTORED = "restored";

/** Pauses the work that was due when the backup was taken, because it may since have been done or called off. */
export async function holdAfterRestore(services: Services): Promise<void> {
  await inTransaction(services, async (services) => {
    const { db } = services;
    const [restored] = await db.delete(installation).where(eq(installation.name, RESTORED)).returning();
    if (!restored) return;
    const budgetsOf = memoize((teamId: string) => enforcedBudgets(db, teamId, new Date()));
    await holdDueTimers(services, async (deployment) =>
      isOverBudget(services, deployment, await budgetsOf(deployment.teamId)),
    );
    for (const run of await rowsWhere(db, runs, eq(runs.status, "applyQueued")))
      await stopRun(asSystem(services, run.teamId, run.createdBy), run);
    await db
      .update(nodeTasks)
      .set({ state: "paused" })
      .where(
        and(
          isNull(nodeTasks.finishedAt),
          eq(nodeTasks.state, "running"),
          inArray(nodeTasks.kind, POOL_TASKS),
        ),
      );
  });
}
