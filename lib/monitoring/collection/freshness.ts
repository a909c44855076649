import { and, eq, isNull } from "drizzle-orm";
import { NoInput, operation } from "@/lib/identity/core/operation";
import { accounts } from "@/lib/identity/tables";
import type { Problem } from "@/lib/platform/errors";
import { collections } from "../tables";
import type { CollectionKind } from "./collection-pass";

export interface Freshness {
  accountId: string;
  account: string;
  kind: CollectionKind;
  succeededAt: string | undefined;
  problem: Problem | null;
}

export const listFreshness = operation({
  route: "GET /collections",
  summary: "Say how old the collected data is",
  permission: "read",
  input: NoInput,
  async run({ db, actor }): Promise<Freshness[]> {
    const { accountId, kind, succeededAt, problem } = collections;
    const rows = await db
      .select({ accountId, account: accounts.name, kind, succeededAt, problem })
      .from(collections)
      .innerJoin(accounts, eq(accounts.id, accountId))
      .where(and(eq(accounts.teamId, actor.teamId), isNull(accounts.removedAt)))
      .orderBy(accounts.name, kind);
    return rows.map((row) => ({ ...row, succeededAt: row.succeededAt?.toISOString() }));
  },
});
