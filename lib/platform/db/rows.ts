import { and, eq, type SQL, sql, type SQLWrapper } from "drizzle-orm";
import { getTableConfig, type PgColumn, type PgTable } from "drizzle-orm/pg-core";
import { chunk, snakeCase } from "es-toolkit";
import { found, invalid } from "../errors";
import { parseId } from "../input";
import type { Db } from "./connection";

const ROWS_PER_INSERT = 500;

/** Drizzle refuses an empty insert, and PostgreSQL one with too many parameters. */
export async function inBatches<Row>(
  rows: Row[],
  insert: (rows: Row[]) => PromiseLike<unknown>,
): Promise<void> {
  for (const batch of chunk(rows, ROWS_PER_INSERT)) await insert(batch);
}

/** Makes `onConflictDoUpdate` take these columns from the row that was to be inserted. */
export function fromNewRow(...names: string[]): Record<string, SQL> {
  return Object.fromEntries(names.map((name) => [name, sql`excluded.${sql.identifier(snakeCase(name))}`]));
}

/** Inserts rows. A row whose primary key exists updates the named columns, or else all that it has. */
export function upsert<Table extends PgTable>(
  db: Db,
  table: Table,
  rows: Table["$inferInsert"][],
  updated?: (keyof Table["$inferInsert"] & string)[],
): Promise<void> {
  const { primaryKeys, columns } = getTableConfig(table);
  const target = primaryKeys[0]?.columns ?? columns.filter(({ primary }) => primary);
  const set = fromNewRow(...(updated ?? Object.keys(rows[0] ?? {})));
  return inBatches(rows, (batch) =>
    db.insert<PgTable>(table).values(batch).onConflictDoUpdate({ target, set }),
  );
}

type Conditions = [SQL | undefined, ...(SQL | undefined)[]];

/** Reads the whole rows that meet every condition. */
export function rowsWhere<Table extends PgTable>(
  db: Db,
  table: Table,
  ...conditions: Conditions
): Promise<Table["$inferSelect"][]> {
  return db
    .select()
    .from<PgTable>(table)
    .where(and(...conditions));
}

export async function rowWhere<Table extends PgTable>(
  db: Db,
  table: Table,
  ...conditions: Conditions
): Promise<Table["$inferSelect"] | undefined> {
  return (await rowsWhere(db, table, ...conditions))[0];
}

/** Gives an exact sum, which is zero over no rows. */
export function sumOf(value: SQLWrapper, filter: SQL = sql`true`): SQL<string> {
  return sql<string>`trim_scale(coalesce(sum(${value}) filter (where ${filter}), 0))::text`;
}

/** Gives a sum as a number, so it must not be used for money. */
export function countOf(value: SQLWrapper): SQL<number> {
  return sql`coalesce(sum(${value}), 0)`.mapWith(Number);
}

/** Builds a condition only if there is a value for it. */
export function given<T>(value: T | undefined, condition: (value: T) => SQL): SQL | undefined {
  return value ? condition(value) : undefined;
}

/** Matches the rows after the one with this id, in descending order of a time or number, and then of id. */
export async function olderThan(
  db: Db,
  table: PgTable & { id: PgColumn },
  time: PgColumn,
  id: string | undefined,
): Promise<SQL | undefined> {
  if (!id) return undefined;
  if (!(await db.$count(table, eq(table.id, id)))) throw invalid([{ path: "cursor", code: "staleCursor" }]);
  return sql`(${time}, ${table.id}) < (select ${time}, ${table.id} from ${table} where ${table.id} = ${id})`;
}

/** Lets a library that writes `$1` placeholders run a statement through Drizzle, in a transaction or not. */
export function runText(
  db: Db,
  text: string,
  values: unknown[],
): Promise<{ rows: Record<string, unknown>[] }> {
  const chunks = text
    .split(/\$(\d+)/)
    .map((part, at) => (at % 2 ? sql.param(values[Number(part) - 1] ?? null) : sql.raw(part)));
  return db.execute(sql.join(chunks));
}

/** Formats a time as the API's answers give it. */
export function iso<Column extends PgColumn>(
  column: Column,
): SQL<Column["_"]["notNull"] extends true ? string : string | null>;
export function iso(column: PgColumn): SQL<string | null> {
  return sql`to_char(${column} at time zone 'utc', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;
}

/** Deletes one of a team's rows, and returns it. */
export async function deleteOwn<Table extends PgTable & Record<"id" | "teamId", PgColumn>>(
  db: Db,
  table: Table,
  teamId: string,
  id: string,
): Promise<Table["$inferSelect"]> {
  const [row] = await db
    .delete(table)
    .where(and(eq(table.id, parseId(id)), eq(table.teamId, teamId)))
    .returning();
  return found(row);
}

/** This is `dayOf` in SQL. */
export function billingDayOf(time: SQLWrapper): SQL {
  return sql`(${time} at time zone 'Asia/Shanghai')::date`;
}
