import { Decimal } from "decimal.js";
import { and, desc, eq, gt, gte, isNull, lte, or, type SQL } from "drizzle-orm";
import type { Context } from "@/lib/identity/core/context";
import { isAtLeast } from "@/lib/identity/core/roles";
import type { Share } from "@/lib/identity/core/spending";
import { dayOf } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { inBatches } from "@/lib/platform/db/rows";
import { invalid } from "@/lib/platform/errors";
import { total } from "@/lib/platform/money";
import { allocations, costCentres } from "../tables";

export interface NamedShare extends Share {
  name: string;
}

export function inEffectOn(day: string): SQL | undefined {
  return and(lte(allocations.since, day), or(isNull(allocations.until), gt(allocations.until, day)));
}

/** Today's. */
export function sharesOf(db: Db, teamId: string, subject: string): Promise<NamedShare[]> {
  return db
    .select({ costCentreId: allocations.costCentreId, percent: allocations.percent, name: costCentres.name })
    .from(allocations)
    .innerJoin(costCentres, eq(costCentres.id, allocations.costCentreId))
    .where(
      and(eq(allocations.teamId, teamId), eq(allocations.subject, subject), inEffectOn(dayOf(new Date()))),
    )
    .orderBy(desc(allocations.percent), costCentres.name);
}

export function openCostCentres(db: Db, teamId: string): Promise<(typeof costCentres.$inferSelect)[]> {
  return db
    .select()
    .from(costCentres)
    .where(and(eq(costCentres.teamId, teamId), isNull(costCentres.closedAt)))
    .orderBy(costCentres.name);
}

/** A new deployment's. A member who is in any cost centre cannot spend outside them. */
export async function firstShares({ db, actor }: Context, asked: string | undefined): Promise<Share[]> {
  const all = await openCostCentres(db, actor.teamId);
  const own = all.filter(({ memberIds }) => memberIds.includes(actor.userId));
  const costCentreId = asked ?? own[0]?.id;
  if (!costCentreId) return [];
  if (!(isAtLeast(actor.role, "operator") ? all : own).some(({ id }) => id === costCentreId))
    throw invalid([{ path: "costCentreId", code: "notYourCostCentre" }]);
  return [{ costCentreId, percent: "100" }];
}

/** Days before `since` stay as they are. */
export async function allocate(
  { db, actor }: Context,
  subject: string,
  shares: Share[],
  since: string,
): Promise<void> {
  const { teamId } = actor;
  const own = and(eq(allocations.teamId, teamId), eq(allocations.subject, subject));
  await db.delete(allocations).where(and(own, gte(allocations.since, since)));
  await db
    .update(allocations)
    .set({ until: since })
    .where(and(own, inEffectOn(since)));
  const rest = new Decimal(100).minus(total(shares.map(({ percent }) => percent)));
  const rows = [
    ...shares,
    ...(shares.length > 0 && rest.gt(0) ? [{ costCentreId: null, percent: rest.toFixed() }] : []),
  ];
  await inBatches(rows, (batch) =>
    db
      .insert(allocations)
      .values(batch.map(({ costCentreId, percent }) => ({ teamId, subject, since, costCentreId, percent }))),
  );
}
