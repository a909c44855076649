import { RateLimiterPostgres, RateLimiterRes } from "rate-limiter-flexible";
import { AppError } from "../errors";
import type { Db } from "./connection";
import { runText } from "./rows";

/** Counts in the database, so that every process sees one count. `duration` is in seconds. */
export function rateLimiter(
  db: Db,
  limit: { keyPrefix: string; points: number; duration: number },
): RateLimiterPostgres {
  return new RateLimiterPostgres({
    ...limit,
    storeType: "client",
    tableName: "attempts",
    tableCreated: true,
    clearExpiredByTimeout: false,
    storeClient: {
      query: ({ text, values }: { text: string; values: unknown[] }) => runText(db, text, values),
    },
  });
}

/** Counts one use. Past the limit, it gives the milliseconds until the next is allowed. */
export function waitFor(limiter: RateLimiterPostgres, key: string): Promise<number | undefined> {
  return limiter.consume(key).then(
    () => undefined,
    (refusal) => (refusal instanceof RateLimiterRes ? refusal.msBeforeNext : Promise.reject(refusal)),
  );
}

/** Counts one use, and refuses it past the limit. */
export async function throttle(limiter: RateLimiterPostgres, key: string): Promise<void> {
  const wait = await waitFor(limiter, key);
  if (wait !== undefined) throw new AppError("throttled", { params: { minutes: Math.ceil(wait / 60_000) } });
}
