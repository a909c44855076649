import type { PgDatabase, PgQueryResultHKT } from "drizzle-orm/pg-core";

interface Rows {
  rows: Record<string, unknown>[];
}

interface AnyDriver extends PgQueryResultHKT {
  type: Rows;
}

/** The database or a transaction on it. PGlite has one connection: inside a transaction, use only the transaction. */
export type Db = PgDatabase<AnyDriver>;

export interface Connection {
  db: Db;
  /** For pg-boss, which sends several statements at once. Gives the rows of the last. */
  execute(text: string, values?: unknown[]): Promise<Rows>;
  /** `onGap` is called when notifications may have been missed. */
  listen(channel: string, onPayload: (payload: string) => void, onGap: () => void): Promise<void>;
  /** Makes processes that start together take turns. */
  exclusively<T>(work: () => Promise<T>): Promise<T>;
  close(): Promise<void>;
}
