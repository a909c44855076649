import {
  bigint,
  integer,
  type PgColumn,
  pgTable,
  type PgUUIDBuilderInitial,
  text,
  timestamp,
  uniqueIndex,
  uuid,
} from "drizzle-orm/pg-core";

export const withTimeZone = { withTimezone: true };

export const idAndCreatedAt = {
  id: uuid().primaryKey().defaultRandom(),
  createdAt: timestamp(withTimeZone).notNull().defaultNow(),
};

/** Facts about this installation, by name. */
export const installation = pgTable("installation", {
  name: text().primaryKey(),
  value: text().notNull(),
});

/** In the form that rate-limiter-flexible asks for. */
export const attempts = pgTable("attempts", {
  key: text().primaryKey(),
  points: integer().notNull(),
  expire: bigint({ mode: "number" }),
});

export function idOf(table: { id: PgColumn }): PgUUIDBuilderInitial<""> {
  return uuid().references(() => table.id);
}

/** A row for each piece of background work that a living process has in hand. */
export const leases = pgTable(
  "leases",
  {
    id: uuid().primaryKey(),
    kind: text({
      enum: ["plan", "apply", "call", "task", "scan", "drift", "sample", "delivery", "backup"],
    }).notNull(),
    /** The id of the run, call, task, account, deployment, team or delivery. */
    subjectId: uuid().notNull(),
    renewedAt: timestamp(withTimeZone).notNull().defaultNow(),
  },
  (table) => [uniqueIndex("leases_subject").on(table.kind, table.subjectId)],
);
