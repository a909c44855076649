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

/** After one of these errors, that kind is skipped for the rest of the pass, because each call would fail as slowly. */
const DOWN = /Unreachable|ServiceUnavailable|HTTP5/;

/** A retired type has no price, which is no failure of the account. Its nodes count as unpriced. */
const UNKNOWN_TYPE = /^InvalidInstanceType/;

/** A pass collects one account's data once. */
export interface CollectionPass extends Services {
  account: Account;
  monitor: Monitor;
  at: Date;
  catalog(region: string): Catalog;
  /** Says when this kind was last collected without a problem. */
  lastSuccess(kind: CollectionKind): Date | undefined;
  /** Gives nothing if the cloud refuses. The refusal is recorded, and the pass goes on. */
  ask<T>(kind: CollectionKind, call: () => Promise<T> | undefined): Promise<T | undefined>;
  /** Records an error, and lets the pass go on. */
  fail(kind: CollectionKind, error: unknown): undefined;
  /** Records that a part of this kind is missing. */
  note(kind: CollectionKind, problem: Problem): void;
  /** Stores the outcome of each kind. */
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
