import { addHours } from "date-fns";
import { and, desc, eq, isNotNull, isNull, type SQL, sql } from "drizzle-orm";
import { compact } from "es-toolkit";
import { accessTo, whileAccountExists } from "@/lib/identity/accounts/access";
import { catalogFor } from "@/lib/identity/accounts/catalog";
import { asSystem, type Services } from "@/lib/identity/core/context";
import { type Account, accounts } from "@/lib/identity/tables";
import { fleets, nodes } from "@/lib/monitoring/tables";
import type { Db } from "@/lib/platform/db/connection";
import { rowsWhere, rowWhere } from "@/lib/platform/db/rows";
import { ifRefused } from "@/lib/platform/errors";
import { loadDeployment } from "@/lib/provisioning/store/loaded-deployment";
import { deployments, runs } from "@/lib/provisioning/tables";
import type { Offer } from "../core/savings";
import { savings } from "../tables";
import { emptyPool, idleMachines, spotAdvice, steadyNodes } from "./fleet-offers";
import { type Candidate, savedBy } from "./offers";
import { unusedResources } from "./unused-offers";

const REVIEW_HOURS = 6;
/** Only this many of an account's most expensive fleets are looked at. The advisor is slow, so it is asked about fewer. */
const [REVIEWED_FLEETS, ADVISED_FLEETS] = [200, 10];
/** A resource may be between two machines, so it is offered only once it has been unused this long. */
export const UNUSED_HOURS = 24;

function isOpenIn(accountId: string): SQL | undefined {
  return and(eq(savings.accountId, accountId), isNull(savings.takenAt));
}

async function fleetOffers(services: Services, account: Account, now: Date): Promise<Offer[]> {
  const { db } = services;
  const costliest = await db
    .select({ deployment: deployments })
    .from(fleets)
    .innerJoin(deployments, eq(deployments.id, fleets.deploymentId))
    .where(
      and(
        eq(deployments.accountId, account.id),
        eq(deployments.status, "ready"),
        isNull(deployments.removedAt),
        sql`${fleets.rates} <> '[]'`,
      ),
    )
    .orderBy(desc(sql`(${fleets.rates} #>> '{0,hourly}')::numeric`))
    .limit(REVIEWED_FLEETS);
  const offers: (Offer | undefined)[] = [];
  for (const [rank, { deployment }] of costliest.entries()) {
    const candidate: Candidate = {
      ...(await loadDeployment(db, deployment, deployment.liveRevision)),
      ctx: asSystem(services, account.teamId, deployment.ownerId),
      catalog: catalogFor(services, account, deployment.region),
      nodes: await rowsWhere(
        db,
        nodes,
        eq(nodes.deploymentId, deployment.id),
        isNull(nodes.goneAt),
        eq(nodes.service, false),
      ),
      now,
    };
    for (const find of compact([idleMachines, emptyPool, steadyNodes, rank < ADVISED_FLEETS && spotAdvice]))
      offers.push(await find(candidate).catch(ifRefused(() => undefined)));
  }
  return compact(offers);
}

/** An offer that no longer holds goes, unless it was dismissed or planned. A resource that is no longer unused may have been deleted, which its bills will tell. */
async function storeOffers(
  db: Db,
  { id: accountId, teamId }: Account,
  offers: Offer[],
  now: Date,
): Promise<void> {
  const stored = await rowsWhere(db, savings, isOpenIn(accountId));
  const isSame = (one: Pick<Offer, "kind" | "subject">, other: Offer): boolean =>
    one.kind === other.kind && one.subject === other.subject;
  for (const offer of offers) {
    const row = stored.find((one) => isSame(one, offer));
    const values = {
      ...offer,
      quotedAt: now,
      since: (row?.action?.kind === offer.action?.kind && row?.since) || now,
    };
    await (row
      ? db.update(savings).set(values).where(eq(savings.id, row.id))
      : db
          .insert(savings)
          .values({ ...values, accountId, teamId })
          .onConflictDoNothing());
  }
  for (const { id, kind, since, dismissedBy, runId } of stored.filter(
    (one) => !offers.some((offer) => isSame(one, offer)),
  )) {
    const own = eq(savings.id, id);
    if (kind === "unused" && since && addHours(since, UNUSED_HOURS) <= now)
      await db.update(savings).set({ takenAt: now }).where(own);
    else
      await (dismissedBy || runId
        ? db.update(savings).set({ since: null }).where(own)
        : db.delete(savings).where(own));
  }
  await db.update(accounts).set({ reviewedAt: now }).where(eq(accounts.id, accountId));
}

/** Prices move, and the amount on offer is to be the one that a plan made now would show. */
async function quoteAgain(services: Services, account: Account, now: Date): Promise<void> {
  const { db } = services;
  const open = await db
    .select({ saving: savings, deployment: deployments })
    .from(savings)
    .innerJoin(
      deployments,
      and(eq(deployments.id, savings.deploymentId), eq(deployments.liveRevision, savings.revision)),
    )
    .where(and(isOpenIn(account.id), isNotNull(savings.since), isNull(deployments.removedAt)));
  for (const {
    saving: { id, action, revision },
    deployment,
  } of open) {
    if (!action) continue;
    const catalog = catalogFor(services, account, deployment.region);
    const saved = await savedBy(await loadDeployment(db, deployment, revision), catalog, action);
    await db
      .update(savings)
      .set(saved ? { monthly: saved.amount, currency: saved.currency, quotedAt: now } : { since: null })
      .where(eq(savings.id, id));
  }
}

/** This runs after each collection. Savings are looked for every six hours, and quoted again in between. */
export async function reviewSavings(services: Services, accountId: string): Promise<void> {
  const { db, clouds, vault } = services;
  const account = await rowWhere(db, accounts, eq(accounts.id, accountId), isNull(accounts.removedAt));
  if (!account) return;
  await db
    .update(savings)
    .set({ takenAt: runs.finishedAt })
    .from(runs)
    .where(and(isOpenIn(accountId), eq(runs.id, savings.runId), eq(runs.status, "succeeded")));
  const now = await clouds.now(accessTo(vault, account));
  if (account.reviewedAt && addHours(account.reviewedAt, REVIEW_HOURS) > now)
    return quoteAgain(services, account, now);
  // A list that the cloud refuses must not make its resources look as if they had been deleted.
  const unused = await unusedResources(services, account).catch(
    ifRefused(() =>
      rowsWhere(db, savings, isOpenIn(accountId), eq(savings.kind, "unused"), isNotNull(savings.since)),
    ),
  );
  const offers = [...(await fleetOffers(services, account, now)), ...unused];
  await whileAccountExists(services, account, ({ db }) => storeOffers(db, account, offers, now));
}
