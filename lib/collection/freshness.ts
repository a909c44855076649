import { and, eq, isNull } from "drizzle-orm";
import type { Context } from "@/lib/context";
import { accounts, collections } from "@/lib/db/schema";
import type { Problem } from "@/lib/errors";
import { authorize } from "@/lib/teams/roles";
import type { CollectionKind } from "./round";

export interface Freshness {
  accountId: string;
  account: string;
  kind: CollectionKind;
  succeededAt: string | undefined;
  problem: Problem | null;
}

/** How old each account's data is, and why. */
export async function listFreshness({ db, actor }: Context): Promise<Freshness[]> {
  authorize(actor, "read");
  const { accountId, kind, succeededAt, problem } = collections;
  const rows = await db
    .select({ accountId, account: accounts.name, kind, succeededAt, problem })
    .from(collections)
    .innerJoin(accounts, eq(accounts.id, accountId))
    .where(and(eq(accounts.teamId, actor.teamId), isNull(accounts.removedAt)))
    .orderBy(accounts.name, kind);
  return rows.map((row) => ({ ...row, succeededAt: row.succeededAt?.toISOString() }));
}
