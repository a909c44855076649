import { PGlite } from "@electric-sql/pglite";
import { drizzle } from "drizzle-orm/pglite";
import type { Connection } from "./connection";

// All of its buffers are resident from the start, and the system caches the files anyway.
const startParams = [...PGlite.defaultStartParams, "-c", "shared_buffers=32MB"];

export async function openEmbedded(folder: string): Promise<Connection> {
  const client = await PGlite.create(folder, { startParams });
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
