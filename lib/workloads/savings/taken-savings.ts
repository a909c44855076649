import { Decimal } from "decimal.js";
import { and, between, desc, eq, isNotNull, sql } from "drizzle-orm";
import { pick } from "es-toolkit";
import { HOURS_PER_MONTH } from "@/lib/blueprints/price";
import { NoInput, operation } from "@/lib/identity/core/operation";
import { accounts } from "@/lib/identity/tables";
import { lastSettledDay } from "@/lib/monitoring/costs/spent";
import { billDays, billLines } from "@/lib/monitoring/tables";
import { dayOf, shiftDay } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { rowsWhere, sumOf } from "@/lib/platform/db/rows";
import { found } from "@/lib/platform/errors";
import { total } from "@/lib/platform/money";
import type { Offer } from "../core/savings";
import { savings, type StoredSaving } from "../tables";

const LISTED = 50;
/** This many days are compared on each side of the day that a saving was taken. */
const COMPARED_DAYS = 7;

export interface TakenSaving extends Pick<Offer, "kind" | "name" | "deploymentId" | "currency"> {
  savingId: string;
  sandbox: boolean;
  takenAt: string;
  runId: string | null;
  /** This much a month was offered. */
  offered: string | null;
  /** The bills have fallen by this much a month, judged by that many days. It is null until a day has settled. */
  realised: { monthly: string; days: number } | null;
}

/** Compares the mean daily bill before and after. A subscription that was bought meanwhile counts as that month's. */
async function realisedBy(db: Db, saving: StoredSaving, takenAt: Date): Promise<TakenSaving["realised"]> {
  const { accountId, kind, subject, currency } = saving;
  const day = dayOf(takenAt);
  const [from, to] = [shiftDay(day, -COMPARED_DAYS), shiftDay(day, COMPARED_DAYS)];
  const own = kind === "unused" ? eq(billLines.resourceId, subject) : eq(billLines.deploymentId, subject);
  const billed = await db
    .select({
      day: billLines.day,
      recurring: sumOf(billLines.amount, sql`not ${billLines.oneOff}`),
      bought: sumOf(billLines.amount, sql`${billLines.oneOff}`),
    })
    .from(billLines)
    .where(
      and(
        eq(billLines.accountId, accountId),
        own,
        eq(billLines.currency, currency ?? ""),
        between(billLines.day, from, to),
      ),
    )
    .groupBy(billLines.day)
    .orderBy(billLines.day);
  const settled = lastSettledDay(new Date());
  const collected = await rowsWhere(
    db,
    billDays,
    eq(billDays.accountId, accountId),
    between(billDays.day, shiftDay(day, 1), to),
  );
  const days = collected.map((one) => one.day).filter((one) => one <= settled);
  // The first billed day may be the one that it started on, and so not a whole one.
  const before = billed.filter((one) => one.day < day).slice(1);
  if (before.length === 0 || days.length === 0) return null;

  const monthOf = (lines: typeof billed, count: number): Decimal =>
    new Decimal(total(lines.map(({ recurring }) => recurring))).div(count).times(HOURS_PER_MONTH / 24);
  const bought = total(billed.filter((one) => one.day >= day).map((one) => one.bought));
  const after = monthOf(
    billed.filter((one) => days.includes(one.day)),
    days.length,
  ).plus(bought);
  // A resource that is still billed was attached again, and not deleted.
  if (kind === "unused" && after.gt(0)) return null;
  return { monthly: monthOf(before, before.length).minus(after).toFixed(2), days: days.length };
}

export const listTakenSavings = operation({
  route: "GET /savings/taken",
  summary: "List the savings that were taken, with what the bills show of each",
  permission: "read",
  input: NoInput,
  async run({ db, actor }): Promise<TakenSaving[]> {
    const rows = await db
      .select({ saving: savings, sandbox: accounts.sandbox })
      .from(savings)
      .innerJoin(accounts, eq(accounts.id, savings.accountId))
      .where(and(eq(savings.teamId, actor.teamId), isNotNull(savings.takenAt)))
      .orderBy(desc(savings.takenAt))
      .limit(LISTED);
    const taken: TakenSaving[] = [];
    for (const { saving, sandbox } of rows) {
      const takenAt = found(saving.takenAt ?? undefined);
      taken.push({
        ...pick(saving, ["kind", "name", "deploymentId", "currency", "runId"]),
        savingId: saving.id,
        sandbox,
        takenAt: takenAt.toISOString(),
        offered: saving.monthly,
        realised: await realisedBy(db, saving, takenAt),
      });
    }
    return taken.filter(({ kind, realised }) => kind !== "unused" || realised);
  },
});
