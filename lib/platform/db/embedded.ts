import { setImmediate } from "node:timers/promises";
import { PGlite, type Results, type Transaction } from "@electric-sql/pglite";
import { drizzle } from "drizzle-orm/pglite";
import type { Connection } from "./connection";

/** PGlite answers without ever leaving the event loop, so a run of queries would keep every request waiting. */
class YieldingPGlite extends PGlite {
  override async query<Row>(...call: Parameters<PGlite["query"]>): Promise<Results<Row>> {
    await setImmediate();
    return super.query<Row>(...call);
  }

  override async transaction<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    await setImmediate();
    return super.transaction(work);
  }
}

// All of its buffers are resident from the start, and the system caches the files anyway.
const startParams = [...PGlite.defaultStartParams, "-c", "shared_buffers=32MB"];

export async function openEmbedded(folder: string): Promise<Connection> {
  const client = new YieldingPGlite(folder, { startParams });
  await client.waitReady;
  return {
    db: drizzle({ client, casing: "snake_case" }),
    // Only `exec` takes several statements, and only `query` takes parameters.
    execute: async (text, values) =>
      values?.length ? client.query(text, values) : ((await client.exec(text)).at(-1) ?? { rows: [] }),
    listen: async (channel, onPayload) => void (await client.listen(channel, onPayload)),
    exclusively: (work) => work(),
    close: () => client.close(),
  };
}
