import { eq } from "drizzle-orm";
import { memoize } from "es-toolkit";
import type { Monitor } from "@/lib/clouds/monitor";
import type { Catalog } from "@/lib/clouds/types";
import { accessTo } from "@/lib/identity/accounts/access";
import { catalogFor } from "@/lib/identity/accounts/catalog";
import type { Services } from "@/lib/identity/core/context";
import type { Account } from "@/lib/identity/tables";
import { rowsWhere, upsert } from "@/lib/platform/db/rows";
import { isAppError, type Problem, problemIn } from "@/lib/platform/errors";
import { COLLECTION_KINDS, collections } from "../tables";

export type CollectionKind = (typeof COLLECTION_KINDS)[number];

/** Asking again in the same pass would only wait for the same answer. */
const DOWN = /Unreachable|ServiceUnavailable|HTTP5/;

/** A retired type has no price, which says nothing of the account's others. Its nodes count as unpriced. */
const UNKNOWN_TYPE = /^InvalidInstanceType/;

/** One visit to one account. */
export interface CollectionPass extends Services {
  account: Account;
  monitor: Monitor;
  at: Date;
  catalog(region: string): Catalog;
  /** When this kind last came whole. */
  lastSuccess(kind: CollectionKind): Date | undefined;
  /** Gives nothing if the cloud refuses. The refusal is noted, and the pass goes on. */
  ask<T>(kind: CollectionKind, call: () => Promise<T> | undefined): Promise<T | undefined>;
  /** Notes an error, and lets the pass go on. */
  fail(kind: CollectionKind, error: unknown): undefined;
  /** Notes that a part of this kind is missing. */
  note(kind: CollectionKind, problem: Problem): void;
  /** Stores how each kind went. */
  close(): Promise<void>;
}

export async function startCollectionPass(services: Services, account: Account): Promise<CollectionPass> {
  const { db, clouds, vault } = services;
  const access = accessTo(vault, account);
  const at = await clouds.now(access);
  const earlier = await rowsWhere(db, collections, eq(collections.accountId, account.id));
  const problems = new Map<CollectionKind, Problem>();
  const down = new Set<CollectionKind>();

  const lastSuccess: CollectionPass["lastSuccess"] = (kind) =>
    earlier.find((one) => one.kind === kind)?.succeededAt ?? undefined;

  function fail(kind: CollectionKind, error: unknown): undefined {
    if (!isAppError(error))
      services.log.error({ err: error, accountId: account.id, kind }, "A collection failed unexpectedly");
    const problem = problemIn(error);
    const code = String(problem.params?.code);
    if (!UNKNOWN_TYPE.test(code)) problems.set(kind, problem);
    if (DOWN.test(code)) down.add(kind);
  }

  return {
    ...services,
    account,
    at,
    fail,
    monitor: clouds.monitor(access),
    catalog: memoize((region: string) => catalogFor(services, account, region, { freshStock: true })),
    lastSuccess,
    async ask(kind, call) {
      if (down.has(kind)) return undefined;
      try {
        return await call();
      } catch (error) {
        return fail(kind, error);
      }
    },
    note: (kind, problem) => void problems.set(kind, problem),
    async close() {
      const rows = COLLECTION_KINDS.map((kind) => ({
        accountId: account.id,
        kind,
        problem: problems.get(kind) ?? null,
        succeededAt: problems.has(kind) ? lastSuccess(kind) : at,
      }));
      await upsert(db, collections, rows);
    },
  };
}
