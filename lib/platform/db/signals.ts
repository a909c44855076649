import { EventEmitter } from "node:events";
import { sql } from "drizzle-orm";
import type { Connection, Db } from "./connection";

const CHANNEL = "slipway";

export type Topic = `${"jobs" | "run" | "log" | "cancel" | "call" | "access"}:${string}`;

/** Signals carry no data. They wake a listener, which reads what changed from the database. */
export interface Signals {
  /** A signal that is sent inside a transaction arrives only if that commits. */
  send(db: Db, topic: Topic): Promise<void>;
  /** Returns the function that stops listening. */
  listen(topic: Topic, listener: () => void): () => void;
}

export async function createSignals(connection: Connection): Promise<Signals> {
  const emitter = new EventEmitter().setMaxListeners(0);
  // Signals may have been missed, so wake every listener. Cancels are left out, because their listeners act without checking.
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
