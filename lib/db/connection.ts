import { PGlite } from "@electric-sql/pglite";
import type { PgDatabase } from "drizzle-orm/pg-core";
import { drizzle, type PgliteQueryResultHKT } from "drizzle-orm/pglite";
import { migrate } from "drizzle-orm/pglite/migrator";
import { MIGRATIONS_DIR } from "@/lib/paths";

/** The database or a transaction on it. PGlite has one connection: inside a transaction, use only the transaction. */
export type Db = PgDatabase<PgliteQueryResultHKT>;

export interface Connection {
  db: Db;
  client: PGlite;
}

export async function openDatabase(folder: string): Promise<Connection> {
  const client = await PGlite.create(folder);
  const db = drizzle({ client, casing: "snake_case" });
  await migrate(db, { migrationsFolder: MIGRATIONS_DIR });
  return { db, client };
}
