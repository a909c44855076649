import { EventEmitter } from "node:events";
import type { PGlite } from "@electric-sql/pglite";
import { sql } from "drizzle-orm";
import type { Db } from "./connection";

const CHANNEL = "slipway";

export type Topic = `jobs:${string}` | `run:${string}` | `cancel:${string}` | `access:${string}`;

/** Wake-up calls that carry no data: a listener reads what changed from the database. */
export interface Signals {
  /** Sent inside a transaction, it arrives only if that commits. */
  send(db: Db, topic: Topic): Promise<void>;
  /** Returns the function that stops listening. */
  listen(topic: Topic, listener: () => void): () => void;
}

export async function createSignals(client: PGlite): Promise<Signals> {
  const emitter = new EventEmitter().setMaxListeners(0);
  await client.listen(CHANNEL, (topic) => emitter.emit(topic));
  return {
    async send(db, topic) {
      await db.execute(sql`select pg_notify(${CHANNEL}, ${topic})`);
    },
    listen(topic, listener) {
      emitter.on(topic, listener);
      return () => emitter.off(topic, listener);
    },
  };
}
