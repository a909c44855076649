import { and, eq, inArray } from "drizzle-orm";
import { difference } from "es-toolkit";
import * as z from "zod";
import { teamAccount } from "@/lib/accounts/access";
import { audit } from "@/lib/audit/audit";
import { catalogFor } from "@/lib/catalog/catalog";
import { Region } from "@/lib/clouds/region";
import { inRegion } from "@/lib/collection/collect-markets";
import { queueCollections } from "@/lib/collection/schedule";
import type { Context } from "@/lib/context";
import { accounts, watches } from "@/lib/db/schema";
import { AppError, invalid } from "@/lib/errors";
import { parseInput, TypedText } from "@/lib/input";
import { authorize } from "@/lib/teams/roles";

/** Each type costs a call in every round. */
const MOST_WATCHES = 50;
export const WatchRequest = z.object({
  accountId: z.string(),
  region: Region,
  instanceTypes: z.array(TypedText.toLowerCase().max(128)).min(1).max(MOST_WATCHES),
  watch: z.boolean(),
});

/** Starts or stops collecting types that no deployment uses. What was collected stays. */
export async function watchTypes(ctx: Context, raw: unknown): Promise<void> {
  const { db, actor } = ctx;
  authorize(actor, "deploy");
  const { accountId, region, instanceTypes, watch } = parseInput(WatchRequest, raw);
  const account = await teamAccount(db, actor.teamId, accountId);
  if (watch) {
    const offered = (await catalogFor(ctx, account, region).list({ list: "allInstanceTypes" })).map(
      ({ value }) => value,
    );
    const [value] = difference(instanceTypes, offered);
    if (value !== undefined)
      throw invalid([{ path: "instanceTypes", code: "notOffered", params: { value } }]);
  }
  await db.transaction(async (tx) => {
    if (watch)
      await tx
        .insert(watches)
        .values(instanceTypes.map((instanceType) => ({ accountId, region, instanceType })))
        .onConflictDoNothing();
    else
      await tx
        .delete(watches)
        .where(and(inRegion(watches, accountId, region), inArray(watches.instanceType, instanceTypes)));
    if ((await tx.$count(watches, eq(watches.accountId, accountId))) > MOST_WATCHES)
      throw new AppError("tooManyWatches", { params: { limit: MOST_WATCHES } });
    await audit(tx, actor, "account.watch", accountId, { region, instanceTypes, watch });
  });
  await queueCollections(ctx, eq(accounts.id, accountId));
}
