import { subSeconds } from "date-fns";
import { and, eq, isNull, lt, or, sql, type SQL } from "drizzle-orm";
import type { Services } from "@/lib/identity/core/context";
import { NoInput, operation } from "@/lib/identity/core/operation";
import { accounts } from "@/lib/identity/tables";

/** A Sandbox account that nobody uses would only fill the pages with made-up spend. */
function isWorthCollecting(): SQL | undefined {
  const used = sql`exists (select from deployments where deployments.account_id = accounts.id and deployments.applied_revision is not null and deployments.removed_at is null)
    or exists (select from fleets join deployments on deployments.id = fleets.deployment_id where deployments.account_id = accounts.id and fleets.running > 0)
    or exists (select from watches where watches.account_id = accounts.id)`;
  return and(
    isNull(accounts.removedAt),
    sql`${accounts.sample} is distinct from 'building'`,
    sql`(not ${accounts.sandbox} or ${used})`,
  );
}

/** Queues a pass for each of these accounts. One that is already waiting is not queued twice. */
export async function queueCollections({ db, jobs }: Services, filter: SQL | undefined): Promise<void> {
  await db.transaction(async (tx) => {
    const due = await tx
      .update(accounts)
      .set({ queuedAt: new Date() })
      .where(and(isWorthCollecting(), filter))
      .returning({ accountId: accounts.id });
    for (const payload of due) await jobs.enqueue(tx, "collections", payload);
  });
}

export async function queueDueCollections(services: Services): Promise<void> {
  const everyMinutes = services.settings.SLIPWAY_COLLECT_MINUTES;
  if (everyMinutes === 0) return;
  // Ticks are only about a minute apart, so allow half a minute of slack.
  return queueCollections(
    services,
    or(isNull(accounts.queuedAt), lt(accounts.queuedAt, subSeconds(new Date(), everyMinutes * 60 - 30))),
  );
}

export const collectNow = operation({
  route: "POST /collections",
  summary: "Collect now",
  permission: "deploy",
  relation: "none",
  input: NoInput,
  async run(ctx): Promise<void> {
    await queueCollections(ctx, eq(accounts.teamId, ctx.actor.teamId));
  },
});
