import { EventEmitter } from "node:events";
import { sql } from "drizzle-orm";
import type { Connection, Db } from "./connection";

const CHANNEL = "slipway";

export type Topic =
  `jobs:${string}` | `run:${string}` | `cancel:${string}` | `call:${string}` | `access:${string}`;

/** Wake-up calls that carry no data: a listener reads what changed from the database. */
export interface Signals {
  /** Sent inside a transaction, it arrives only if that commits. */
  send(db: Db, topic: Topic): Promise<void>;
  /** Returns the function that stops listening. */
  listen(topic: Topic, listener: () => void): () => void;
}

export async function createSignals(connection: Connection): Promise<Signals> {
  const emitter = new EventEmitter().setMaxListeners(0);
  // After a gap, everyone who waits looks for themselves. A cancel is the one signal that is itself the news.
  const wakeAll = (): void =>
    emitter
      .eventNames()
      .filter((topic) => !String(topic).startsWith("cancel:"))
      .forEach((topic) => emitter.emit(topic));
  await connection.listen(CHANNEL, (topic) => emitter.emit(topic), wakeAll);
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
