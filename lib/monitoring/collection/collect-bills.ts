import { and, eq, gte, inArray } from "drizzle-orm";
import { groupBy } from "es-toolkit";
import type { BillLine } from "@/lib/clouds/monitor";
import { whileAccountExists } from "@/lib/identity/accounts/access";
import { type Account, accounts } from "@/lib/identity/tables";
import { dayOf, eachDay, hoursBetween } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { inBatches, rowsWhere, upsert } from "@/lib/platform/db/rows";
import { total } from "@/lib/platform/money";
import { billDays, billLines } from "../tables";
import { attribute } from "./attribution";
import type { CollectionPass } from "./collection-pass";

/** Bills of the last days arrive late, so they are read hourly. Older ones are read daily, for their corrections. */
const RECENT_DAYS = 3;

/** Lists the days whose bills should be read again, newest first. */
async function dueDays({ db, account, at }: CollectionPass, from: string): Promise<string[]> {
  const rows = await rowsWhere(db, billDays, eq(billDays.accountId, account.id), gte(billDays.day, from));
  const readAt = new Map(rows.map((row) => [row.day, row.readAt]));
  return eachDay({ from, to: dayOf(at) })
    .toReversed()
    .filter((day, age) => hoursBetween(readAt.get(day) ?? new Date(0), at) >= (age < RECENT_DAYS ? 1 : 24));
}

/** Lists the team's accounts that open the same cloud account, oldest first. */
function accountsSharingBill(
  db: Db,
  { teamId, cloud, sandbox, cloudAccountId }: Account,
): Promise<Account[]> {
  return db
    .select()
    .from(accounts)
    .where(
      and(
        eq(accounts.teamId, teamId),
        eq(accounts.cloud, cloud),
        eq(accounts.sandbox, sandbox),
        eq(accounts.cloudAccountId, cloudAccountId),
      ),
    )
    .orderBy(accounts.createdAt);
}

function merged(lines: BillLine[]): BillLine[] {
  const groups = groupBy(lines, ({ resourceId, product, currency, oneOff }) =>
    JSON.stringify([resourceId, product, currency, oneOff]),
  );
  return Object.values(groups).map((group) =>
    group.reduce((sum, line) => ({
      ...sum,
      amount: total([sum.amount, line.amount]),
      saved: (sum.saved ?? line.saved) && total([sum.saved, line.saved]),
      tags: { ...sum.tags, ...line.tags },
    })),
  );
}

/** A day is replaced whole, so a correction takes effect and a repeat changes nothing. */
export async function storeBill(
  { db, account, monitor, at }: Pick<CollectionPass, "db" | "account" | "monitor" | "at">,
  day: string,
  lines: BillLine[],
): Promise<void> {
  const { id: accountId, teamId, sandbox } = account;
  await db.transaction(async (tx) => {
    await upsert(tx, billDays, [{ accountId, day, readAt: at }]);
    const accountIds = (await accountsSharingBill(tx, account)).map(({ id }) => id);
    const resourceIds = lines.map(({ resourceId }) => resourceId);
    const answered = monitor.omitsDeleted ? inArray(billLines.resourceId, resourceIds) : undefined;
    await tx
      .delete(billLines)
      .where(and(inArray(billLines.accountId, accountIds), eq(billLines.day, day), answered));
    const rows = merged(lines).filter(({ amount }) => Number(amount) !== 0);
    await inBatches(rows, (batch) =>
      tx.insert(billLines).values(batch.map((line) => ({ ...line, teamId, accountId, sandbox, day }))),
    );
    await attribute(tx, accountId, eq(billLines.day, day));
  });
}

export async function collectBills(pass: CollectionPass, from: string): Promise<void> {
  const { db, account, monitor } = pass;
  if ((await accountsSharingBill(db, account)).find(({ removedAt }) => !removedAt)?.id !== account.id) return;
  for (const day of await dueDays(pass, from)) {
    const lines = await pass.ask("bills", () => monitor.bill(day, (problem) => pass.note("bills", problem)));
    if (!lines) return;
    await pass.ask("bills", () =>
      whileAccountExists(pass, account, ({ db }) => storeBill({ ...pass, db }, day, lines)),
    );
  }
}
