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

/** This table holds facts about the installation, by name. */
export const installation = pgTable("installation", {
  name: text().primaryKey(),
  value: text().notNull(),
});

/** rate-limiter-flexible requires these columns. */
export const attempts = pgTable("attempts", {
  key: text().primaryKey(),
  points: integer().notNull(),
  expire: bigint({ mode: "number" }),
});

export function idOf(table: { id: PgColumn }): PgUUIDBuilderInitial<""> {
  return uuid().references(() => table.id);
}

/** Each row is a piece of background work that a live process is doing. */
export const leases = pgTable(
  "leases",
  {
    id: uuid().primaryKey(),
    kind: text({
      enum: [
        "plan",
        "apply",
        "call",
        "task",
        "scan",
        "drift",
        "sample",
        "delivery",
        "backup",
        "cluster",
        "speculation",
      ],
    }).notNull(),
    /** This is the id of the run, call, task, account, deployment, team, delivery or speculative plan. */
    subjectId: uuid().notNull(),
    renewedAt: timestamp(withTimeZone).notNull().defaultNow(),
  },
  (table) => [uniqueIndex("leases_subject").on(table.kind, table.subjectId)],
);
