import { index, integer, jsonb, pgTable, text, timestamp, uuid } from "drizzle-orm/pg-core";
import type { DriftedResource } from "@/lib/drift/check-drift";
import type { Failure, ResourceRecord } from "@/lib/engine/types";
import type { JsonObject } from "@/lib/json";
import { deployments, identity, moment, ownedByDeployment } from "./core";

/** Copies of a stack's state. They are in the database so that they do not share the state store's fate. */
export const snapshots = pgTable(
  "snapshots",
  {
    ...identity,
    ...ownedByDeployment,
    runNumber: integer(),
    moment: text({ enum: ["before", "after", "replaced"] }).notNull(),
    digest: text().notNull(),
    resources: jsonb().$type<ResourceRecord[]>().notNull(),
    checkpoint: text().notNull(),
  },
  (table) => [index("snapshots_deployment").on(table.deploymentId, table.createdAt)],
);

/** The last check of a deployment against the cloud. */
export const drifts = pgTable("drifts", {
  deploymentId: uuid()
    .primaryKey()
    .references(() => deployments.id),
  askedAt: timestamp(moment).notNull(),
  checkedAt: timestamp(moment),
  resources: jsonb().$type<DriftedResource[]>().notNull().default([]),
  /** The spec with the cloud's values, if it can hold any of them. */
  accepted: jsonb().$type<JsonObject>(),
  failure: jsonb().$type<Failure>(),
});

/** The Sandbox's cloud, where several machines share it. */
export const sandboxTenants = pgTable("sandbox_tenants", {
  id: text().primaryKey(),
  content: text().notNull(),
});
