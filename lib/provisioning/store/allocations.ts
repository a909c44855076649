import { Decimal } from "decimal.js";
import { and, desc, eq, gt, gte, isNull, lt, lte, or, type SQL } from "drizzle-orm";
import { compact } from "es-toolkit";
import type { Context } from "@/lib/identity/core/context";
import { type Actor, isAtLeast } from "@/lib/identity/core/roles";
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

function ofSubject(teamId: string, subject: string): SQL | undefined {
  return and(eq(allocations.teamId, teamId), eq(allocations.subject, subject));
}

export function sharesOf(
  db: Db,
  teamId: string,
  subject: string,
  day = dayOf(new Date()),
): Promise<NamedShare[]> {
  return db
    .select({ costCentreId: allocations.costCentreId, percent: allocations.percent, name: costCentres.name })
    .from(allocations)
    .innerJoin(costCentres, eq(costCentres.id, allocations.costCentreId))
    .where(and(ofSubject(teamId, subject), inEffectOn(day)))
    .orderBy(desc(allocations.percent), costCentres.name);
}

export function openCostCentres(db: Db, teamId: string): Promise<(typeof costCentres.$inferSelect)[]> {
  return db
    .select()
    .from(costCentres)
    .where(and(eq(costCentres.teamId, teamId), isNull(costCentres.closedAt)))
    .orderBy(costCentres.name);
}

/** Picks the cost centre for a person's new spend. A member who is in any cannot spend outside them. */
export async function costCentreFor(
  db: Db,
  { teamId, userId, role }: Pick<Actor, "teamId" | "userId" | "role">,
  asked: string | undefined,
): Promise<string | undefined> {
  const all = await db
    .select()
    .from(costCentres)
    .where(eq(costCentres.teamId, teamId))
    .orderBy(costCentres.name);
  const own = all.filter(({ memberIds }) => memberIds.includes(userId));
  const free = isAtLeast(role, "operator");
  const chosen = (asked && free ? all : own).find(
    ({ id, closedAt }) => !closedAt && (!asked || id === asked),
  );
  if (!chosen && asked) throw invalid([{ path: "costCentreId", code: "notYourCostCentre" }]);
  if (!chosen && !free && own.length > 0)
    throw invalid([{ path: "costCentreId", code: "costCentresClosed" }]);
  return chosen?.id;
}

/** Gives a new deployment's shares. */
export async function firstShares({ db, actor }: Context, asked: string | undefined): Promise<Share[]> {
  const costCentreId = await costCentreFor(db, actor, asked);
  return costCentreId ? [{ costCentreId, percent: "100" }] : [];
}

/** Finds the first later day on which an assignment starts or ends. */
export async function nextChangeAfter(
  { db, actor }: Context,
  subject: string,
  day: string,
): Promise<string | null> {
  const rows = await db.select().from(allocations).where(ofSubject(actor.teamId, subject));
  const changes = compact(rows.flatMap(({ since, until }) => [since, until])).sort();
  return changes.find((change) => change > day) ?? null;
}

/** Days before `since` stay as they are, and so do those from `until` on. */
export async function allocate(
  { db, actor }: Context,
  subject: string,
  shares: Share[],
  since: string,
  until: string | null = null,
): Promise<void> {
  const { teamId } = actor;
  const own = ofSubject(teamId, subject);
  await db
    .delete(allocations)
    .where(and(own, gte(allocations.since, since), until ? lt(allocations.since, until) : undefined));
  await db
    .update(allocations)
    .set({ until: since })
    .where(and(own, inEffectOn(since)));
  const rest = new Decimal(100).minus(total(shares.map(({ percent }) => percent)));
  const unassigned = shares.length > 0 && rest.gt(0) ? [{ costCentreId: null, percent: rest.toFixed() }] : [];
  const rows = [...shares, ...unassigned].map(({ costCentreId, percent }) => ({
    teamId,
    subject,
    since,
    until,
    costCentreId,
    percent,
  }));
  await inBatches(rows, (batch) => db.insert(allocations).values(batch));
}
