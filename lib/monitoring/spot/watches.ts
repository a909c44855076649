import { and, eq, inArray } from "drizzle-orm";
import { difference } from "es-toolkit";
import * as z from "zod";
import { Region } from "@/lib/clouds/region";
import { teamAccount } from "@/lib/identity/accounts/access";
import { catalogFor } from "@/lib/identity/accounts/catalog";
import { audit } from "@/lib/identity/audit/audit";
import { operation } from "@/lib/identity/core/operation";
import { accounts } from "@/lib/identity/tables";
import type { Db } from "@/lib/platform/db/connection";
import { AppError, invalid } from "@/lib/platform/errors";
import { TypedText } from "@/lib/platform/input";
import { inRegion } from "../collection/collect-markets";
import { queueCollections } from "../collection/schedule";
import { watches } from "../tables";

/** Each type costs a call in every pass. */
const MAX_WATCHES = 50;

/** Call this in a transaction, which too many watches then undo. */
export async function addWatches(
  tx: Db,
  accountId: string,
  region: string,
  instanceTypes: string[],
): Promise<void> {
  await tx
    .insert(watches)
    .values(instanceTypes.map((instanceType) => ({ accountId, region, instanceType })))
    .onConflictDoNothing();
  if ((await tx.$count(watches, eq(watches.accountId, accountId))) > MAX_WATCHES)
    throw new AppError("tooManyWatches", { params: { limit: MAX_WATCHES } });
}

/** Starts or stops collecting types that no deployment uses. What was collected stays. */
export const watchTypes = operation({
  route: "POST /accounts/{accountId}/watches",
  summary: "Start or stop watching spot markets",
  permission: "operate",
  input: z.object({
    accountId: z.string(),
    region: Region,
    instanceTypes: z.array(TypedText.toLowerCase().max(128)).min(1).max(MAX_WATCHES),
    watch: z.boolean(),
  }),
  async run(ctx, { accountId, region, instanceTypes, watch }): Promise<void> {
    const { db, actor } = ctx;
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
      if (watch) await addWatches(tx, accountId, region, instanceTypes);
      else
        await tx
          .delete(watches)
          .where(and(inRegion(watches, accountId, region), inArray(watches.instanceType, instanceTypes)));
      await audit(tx, actor, "account.watch", accountId, { region, instanceTypes, watch });
    });
    await queueCollections(ctx, eq(accounts.id, accountId));
  },
});
