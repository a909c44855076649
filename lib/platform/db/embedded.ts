import { PGlite } from "@electric-sql/pglite";
import { drizzle } from "drizzle-orm/pglite";
import type { Connection } from "./connection";

export async function openEmbedded(folder: string): Promise<Connection> {
  const client = await PGlite.create(folder);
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
