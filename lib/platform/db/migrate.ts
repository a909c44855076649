import { sql } from "drizzle-orm";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { StartError } from "../errors";
import { MIGRATIONS_DIR } from "../paths";
import type { Db } from "./connection";

// Drizzle's own migrator cannot stop at an older schema, which a restore needs. This keeps the same journal.

const MIGRATIONS = readMigrationFiles({ migrationsFolder: MIGRATIONS_DIR });
export const SCHEMA_VERSION = MIGRATIONS.length;

/** Counts the migrations that a database has had. */
export async function schemaVersionOf(db: Db): Promise<number> {
  const { rows } = await db.execute(sql`select to_regclass('drizzle.__drizzle_migrations') as journal`);
  return rows[0]?.journal ? db.$count(sql`drizzle.__drizzle_migrations`) : 0;
}

export function requireKnownSchema(version: number): void {
  if (version > SCHEMA_VERSION)
    throw new StartError(
      `A newer Slipway wrote this data (schema ${version}; this release knows ${SCHEMA_VERSION}). Upgrade Slipway.`,
    );
}

export async function migrate(db: Db, upTo = SCHEMA_VERSION): Promise<void> {
  await db.transaction(async (tx) => {
    const version = await schemaVersionOf(tx);
    requireKnownSchema(version);
    if (version === 0) {
      await tx.execute(sql`create schema if not exists drizzle`);
      await tx.execute(
        sql`create table if not exists drizzle.__drizzle_migrations (id serial primary key, hash text not null, created_at bigint)`,
      );
    }
    for (const { sql: statements, hash, folderMillis } of MIGRATIONS.slice(version, upTo)) {
      for (const statement of statements) await tx.execute(sql.raw(statement));
      await tx.execute(
        sql`insert into drizzle.__drizzle_migrations (hash, created_at) values (${hash}, ${folderMillis})`,
      );
    }
  });
}
