import type { PgDatabase, PgQueryResultHKT } from "drizzle-orm/pg-core";

interface Rows {
  rows: Record<string, unknown>[];
}

interface AnyDriver extends PgQueryResultHKT {
  type: Rows;
}

/** This is the database or a transaction on it. PGlite has one connection, so inside a transaction use only the transaction. */
export type Db = PgDatabase<AnyDriver>;

export interface Connection {
  db: Db;
  /** pg-boss needs this, because it sends several statements at once. It gives the rows of the last. */
  execute(text: string, values?: unknown[]): Promise<Rows>;
  /** Resolves if the database answers. */
  ping(): Promise<unknown>;
  /** `onGap` is called when notifications may have been missed. */
  listen(channel: string, onPayload: (payload: string) => void, onGap: () => void): Promise<void>;
  /** Makes processes that start together take turns. */
  exclusively<T>(work: () => Promise<T>): Promise<T>;
  close(): Promise<void>;
}
