import { max } from "date-fns";
import { and, eq, gte, like, lte } from "drizzle-orm";
import { dayOf, startOf } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { fromNewRow, rowWhere } from "@/lib/platform/db/rows";
import { reports } from "../tables";

// The most used views get slower as a team grows, and change only when something is collected.
// So each collection ends by computing them, and a page reads the result.

/** Reads today's stored report of this name. If there is none, or it is older than `since`, it computes one. */
export async function readReport<T>(
  db: Db,
  teamId: string,
  name: string,
  compute: () => Promise<T>,
  since?: Date | null,
): Promise<T> {
  const row = await rowWhere(
    db,
    reports,
    eq(reports.teamId, teamId),
    eq(reports.name, name),
    gte(reports.at, max([startOf(dayOf(new Date())), since ?? 0])),
  );
  return row ? JSON.parse(row.content) : compute();
}

/** `at` is when the computing began. Of two passes that overlap, the one that began later wins. */
export async function storeReports(
  db: Db,
  teamId: string,
  at: Date,
  contents: Record<string, unknown>,
): Promise<void> {
  await db.transaction(async (tx) => {
    await tx.delete(reports).where(and(eq(reports.teamId, teamId), lte(reports.at, at)));
    await tx
      .insert(reports)
      .values(
        Object.entries(contents).map(([name, content]) => ({
          teamId,
          name,
          at,
          content: JSON.stringify(content),
        })),
      )
      .onConflictDoUpdate({
        target: [reports.teamId, reports.name],
        set: fromNewRow("at", "content"),
        setWhere: lte(reports.at, at),
      });
  });
}

/** Call this after a change that rewrites the past. Until the next collection, reports are then computed on request. */
export async function forgetReports(db: Db, teamId: string, naming = ""): Promise<void> {
  await db.delete(reports).where(and(eq(reports.teamId, teamId), like(reports.name, `%${naming}%`)));
}
