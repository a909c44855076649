import { index, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import type { ApprovalReason } from "@/lib/approvals/clearance";
import type { Policy } from "@/lib/guardrails/policy";
import { identity, ownedByUser, runs, teams } from "./core";

export const REVIEW_KINDS = ["request", "comment", "approve", "reject"] as const;

export const policies = pgTable("policies", {
  teamId: uuid()
    .primaryKey()
    .references(() => teams.id),
  policy: jsonb().$type<Policy>().notNull(),
});

/** What people said of one plan. A run is planned once, so an approval cannot outlive its plan. */
export const reviews = pgTable(
  "reviews",
  {
    ...identity,
    ...ownedByUser,
    runId: uuid()
      .notNull()
      .references(() => runs.id),
    kind: text({ enum: REVIEW_KINDS }).notNull(),
    comment: text().notNull(),
    /** Why approval was needed at the time. */
    reasons: jsonb().$type<ApprovalReason[]>().notNull(),
  },
  (table) => [index("reviews_run").on(table.runId)],
);
