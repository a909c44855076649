import { sql, type SQL, type SQLWrapper } from "drizzle-orm";
import { chunk, snakeCase } from "es-toolkit";

const ROWS_PER_INSERT = 500;

/** Drizzle refuses an empty insert, and PostgreSQL one with too many parameters. */
export async function inBatches<Row>(
  rows: Row[],
  insert: (rows: Row[]) => PromiseLike<unknown>,
): Promise<void> {
  for (const batch of chunk(rows, ROWS_PER_INSERT)) await insert(batch);
}

/** For `onConflictDoUpdate`: takes these columns from the row that was to be inserted. */
export function fromNewRow(...names: string[]): Record<string, SQL> {
  return Object.fromEntries(names.map((name) => [name, sql`excluded.${sql.identifier(snakeCase(name))}`]));
}

/** An exact sum, which is zero over no rows. */
export function sumOf(value: SQLWrapper, filter: SQL = sql`true`): SQL<string> {
  return sql<string>`trim_scale(coalesce(sum(${value}) filter (where ${filter}), 0))::text`;
}

/** The same for what is not money. */
export function countOf(value: SQLWrapper): SQL<number> {
  return sql`coalesce(sum(${value}), 0)`.mapWith(Number);
}
