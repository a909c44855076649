import { sql } from "drizzle-orm";
import {
  boolean,
  date,
  doublePrecision,
  index,
  integer,
  jsonb,
  numeric,
  pgTable,
  primaryKey,
  text,
  timestamp,
  uniqueIndex,
  uuid,
} from "drizzle-orm/pg-core";
import type { Price } from "@/lib/blueprints/price";
import type { Drifted, Failure, Recovered, ResourceRecord, RunEvent } from "@/lib/engine/types";
import { authored, ownedByAccount, ownedByTeam, ownedByUser, teams, users } from "@/lib/identity/tables";
import { idAndCreatedAt, idOf, withTimeZone } from "@/lib/platform/db/tables";
import type { JsonObject } from "@/lib/platform/json";
import type { DeploymentStatus } from "./core/deployment-status";
import type { FieldLimit } from "./core/field-limits";
import type { RunPlan } from "./core/plan";
import type { ApprovalReason, Exemption, Policy, REVIEW_KINDS } from "./core/policy";
import type { RunKind, RunStatus } from "./core/run-states";
import type { SizePrices } from "./core/setup";
import type { FormerSizes, HeldTimer, ScaleBack } from "./core/timers";
import type { Schedule } from "./core/weekly";

export const deployments = pgTable(
  "deployments",
  {
    ...idAndCreatedAt,
    ...ownedByTeam,
    /** Its creator, until it is handed over. */
    ownerId: uuid("created_by")
      .notNull()
      .references(() => users.id),
    /** The members with whom it is shared for Edit, and those with whom for Use. */
    editorIds: jsonb("shared_with").$type<string[]>().notNull().default([]),
    userIds: jsonb().$type<string[]>().notNull().default([]),
    exemption: jsonb().$type<Exemption>(),
    name: text().notNull(),
    blueprintId: text().notNull(),
    ...ownedByAccount,
    region: text().notNull(),
    /** What the last applied run left behind. */
    status: text().$type<DeploymentStatus>().notNull().default("draft"),
    /** The number of the revision that was last applied, whole or in part. */
    appliedRevision: integer(),
    /** The number of the revision whose machines are running, if any are. */
    liveRevision: integer(),
    /** Its present resources were adopted, not created. */
    imported: boolean().notNull().default(false),
    sealedPassphrase: text().notNull(),
    encryptionSalt: text(),
    resources: jsonb().$type<ResourceRecord[]>().notNull().default([]),
    outputs: jsonb().$type<JsonObject>().notNull().default({}),
    price: jsonb().$type<Price>(),
    /** The same without its stopped machines, while it has any. */
    priceWhileStopped: jsonb().$type<Price>(),
    sizePrices: jsonb().$type<SizePrices>(),
    /** Its nodes were changed by hand, so its state lags behind its spec until a plan has read the cloud. */
    staleState: boolean().notNull().default(false),
    lock: jsonb().$type<StoredLock>(),
    expiresAt: timestamp(withTimeZone),
    /** Until an apply has succeeded: how long it is to live from then. */
    lifetimeDays: integer(),
    /** When the timer next warns of the expiry, or acts on it. */
    expiryDueAt: timestamp(withTimeZone),
    schedule: jsonb().$type<Schedule>(),
    scheduleDueAt: timestamp(withTimeZone),
    /** The sizes to go back to, after a scaling with an end. */
    scaleBack: jsonb().$type<ScaleBack>(),
    scaleBackDueAt: timestamp(withTimeZone),
    /** Its autoscaling limits as they were, before a budget that is used up lowered them. */
    budgetHold: jsonb().$type<FormerSizes>(),
    /** The timers that had fallen due when a backup was restored. They wait for a person. */
    heldTimers: jsonb().$type<HeldTimer[]>().notNull().default([]),
    protected: boolean().notNull().default(false),
    /** Its expiry and schedule do not wait for running jobs. */
    timersEndJobs: boolean().notNull().default(false),
    updatedAt: timestamp(withTimeZone).notNull().defaultNow(),
    removedAt: timestamp(withTimeZone),
  },
  (table) => [
    uniqueIndex("deployments_name")
      .on(table.teamId, table.name)
      .where(sql`removed_at is null`),
    index("deployments_account").on(table.accountId),
    index("deployments_newest")
      .on(table.teamId, table.createdAt, table.id)
      .where(sql`removed_at is null`),
    index("deployments_incomplete")
      .on(table.teamId)
      .where(sql`status = 'incomplete'`),
  ],
);

export const ownedByDeployment = { deploymentId: idOf(deployments).notNull() };

export const revisions = pgTable(
  "revisions",
  {
    ...idAndCreatedAt,
    ...ownedByTeam,
    ...ownedByDeployment,
    ...authored,
    number: integer().notNull(),
    /** The revision that was applied when this one was saved. */
    follows: integer(),
    specVersion: integer().notNull(),
    /** Holds a placeholder where a secret belongs. */
    spec: jsonb().$type<JsonObject>().notNull(),
    sealedSecrets: text().notNull(),
  },
  (table) => [uniqueIndex("revisions_number").on(table.deploymentId, table.number)],
);

export const runs = pgTable(
  "runs",
  {
    ...idAndCreatedAt,
    ...ownedByTeam,
    ...ownedByDeployment,
    ...authored,
    number: integer().notNull(),
    kind: text().$type<RunKind>().notNull(),
    status: text().$type<RunStatus>().notNull().default("planQueued"),
    revision: integer().notNull(),
    /** For a destroy: leave the resources that hold users' files. */
    keepStorage: boolean().notNull().default(false),
    /** Set if no person started it. */
    trigger: text({ enum: ["expiry", "schedule", "scaleBack", "budget", "interruption"] }),
    /** It plans from the cloud's present values, not from those last recorded. */
    refresh: boolean().notNull().default(false),
    /** For a recovery: the snapshot to put back first. */
    snapshotId: uuid(),
    /** When the sizes that it changes are to go back. */
    until: timestamp(withTimeZone),
    /** `end`: someone has agreed that it ends running jobs. `wait`: a timer confirms it once they are over. */
    onJobs: text({ enum: ["end", "wait"] }),
    recovered: jsonb().$type<Recovered[]>().notNull().default([]),
    logPruned: boolean().notNull().default(false),
    /** For an import: what to adopt. */
    imports: jsonb().$type<ResourceRecord[]>().notNull().default([]),
    plan: jsonb().$type<RunPlan>(),
    priceBefore: jsonb().$type<Price>(),
    priceAfter: jsonb().$type<Price>(),
    sizePricesBefore: jsonb().$type<SizePrices>(),
    sizePrices: jsonb().$type<SizePrices>(),
    /** With an `until`: the price once its sizes have gone back. */
    priceScaledBack: jsonb().$type<Price>(),
    /** For a timer's run: the revision that was approved with the timer, and its price at this run's sizes. */
    standing: jsonb().$type<{ revision: number; price?: Price }>(),
    /** What ties the apply to the plan; see `PlanBinding`. */
    sealedBinding: text(),
    failure: jsonb().$type<Failure>(),
    /** Its apply has changed something, or may have. */
    tookEffect: boolean().notNull().default(false),
    /** The engine's process, until it is known to have ended in order. */
    enginePid: integer(),
    confirmedBy: idOf(users),
    confirmedAt: timestamp(withTimeZone),
    cancelRequestedAt: timestamp(withTimeZone),
    finishedAt: timestamp(withTimeZone),
  },
  (table) => [
    uniqueIndex("runs_number").on(table.deploymentId, table.number),
    uniqueIndex("runs_one_open")
      .on(table.deploymentId)
      .where(sql`finished_at is null`),
  ],
);

export const runEvents = pgTable(
  "run_events",
  {
    runId: idOf(runs).notNull(),
    seq: integer().notNull(),
    event: jsonb().$type<RunEvent>().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.runId, table.seq] }),
    index("run_events_steps")
      .on(table.runId, table.seq)
      .where(sql`event ->> 'type' = 'step'`),
  ],
);

export const templates = pgTable(
  "templates",
  {
    ...idAndCreatedAt,
    ...ownedByTeam,
    ...authored,
    name: text().notNull(),
    blueprintId: text().notNull(),
    ...ownedByAccount,
    region: text().notNull(),
    specVersion: integer().notNull(),
    spec: jsonb().$type<JsonObject>().notNull(),
    /** If set, every other field is locked. */
    openFields: jsonb().$type<string[]>(),
    /** Single values that are open within bounds. */
    limits: jsonb().$type<FieldLimit[]>().notNull().default([]),
  },
  (table) => [uniqueIndex("templates_name").on(table.teamId, sql`lower(name)`)],
);

export type Deployment = typeof deployments.$inferSelect;
export type Revision = typeof revisions.$inferSelect;
export type Template = typeof templates.$inferSelect;
export type Run = typeof runs.$inferSelect;

export const policies = pgTable("policies", {
  teamId: idOf(teams).primaryKey(),
  policy: jsonb().$type<Policy>().notNull(),
});

/** What people said of one plan. A run is planned once, so an approval cannot outlive its plan. */
export const reviews = pgTable(
  "reviews",
  {
    ...idAndCreatedAt,
    ...ownedByUser,
    runId: idOf(runs).notNull(),
    kind: text().$type<(typeof REVIEW_KINDS)[number]>().notNull(),
    comment: text().notNull(),
    /** Why approval was needed at the time. */
    reasons: jsonb().$type<ApprovalReason[]>().notNull(),
  },
  (table) => [index("reviews_run").on(table.runId)],
);

/** Copies of a stack's state. They are in the database so that they do not share the state store's fate. */
export const snapshots = pgTable(
  "snapshots",
  {
    ...idAndCreatedAt,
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
  deploymentId: idOf(deployments).primaryKey(),
  askedAt: timestamp(withTimeZone).notNull(),
  checkedAt: timestamp(withTimeZone),
  resources: jsonb().$type<DriftedResource[]>().notNull().default([]),
  /** The spec with the cloud's values, if it can hold any of them. */
  accepted: jsonb().$type<JsonObject>(),
  failure: jsonb().$type<Failure>(),
});

/** Every resource and node that a deployment has had. Bills come after they have gone. */
export const claims = pgTable("claims", { resourceId: text().notNull(), ...ownedByDeployment }, (table) => [
  primaryKey({ columns: [table.resourceId, table.deploymentId] }),
]);

/** What a deployment keeps of a locked template, even once that is removed. */
export interface StoredLock {
  template: string;
  /** The fields that its user fills in. */
  open: string[];
  limits?: FieldLimit[];
}

export type DriftedResource = Omit<Drifted, "properties">;

/** Whose account in a cluster is whose. */
export const logins = pgTable(
  "logins",
  { ...ownedByDeployment, ...ownedByUser, name: text().notNull() },
  (table) => [
    primaryKey({ columns: [table.deploymentId, table.userId] }),
    uniqueIndex("logins_owner").on(table.deploymentId, table.name),
  ],
);

/** Whose spend a deployment's was before it was handed over. */
export const formerOwners = pgTable(
  "former_owners",
  { ...ownedByDeployment, ...ownedByUser, until: date().notNull() },
  (table) => [primaryKey({ columns: [table.deploymentId, table.until] })],
);

export const costCentres = pgTable(
  "cost_centres",
  {
    ...idAndCreatedAt,
    ...ownedByTeam,
    name: text().notNull(),
    /** The people whose new deployments go to it. */
    memberIds: jsonb().$type<string[]>().notNull(),
    closedAt: timestamp(withTimeZone),
  },
  (table) => [uniqueIndex("cost_centres_name").on(table.teamId, sql`lower(name)`)],
);

/** A share of some spend, from one day to the day before another. The shares of a day add up to 100. */
export const allocations = pgTable(
  "allocations",
  {
    ...ownedByTeam,
    /** The id of a deployment, of a resource that is in none, or of an account for the rest of its bill. */
    subject: text().notNull(),
    since: date().notNull(),
    until: date(),
    /** Null for the part that goes to none. */
    costCentreId: idOf(costCentres),
    percent: numeric().notNull(),
  },
  (table) => [index("allocations_subject").on(table.subject, table.teamId)],
);

/** Subscriptions that were ordered. They count in the budgets until the bill has them. */
export const purchases = pgTable(
  "purchases",
  { ...ownedByDeployment, day: date().notNull(), currency: text().notNull(), amount: numeric().notNull() },
  (table) => [index("purchases_day").on(table.day)],
);

/** An `Outlay` that the gate has cleared. It counts in the budgets until a collection has seen its effect. */
export const reservations = pgTable("reservations", {
  /** That of the call to the cloud that it is for. */
  id: uuid().primaryKey(),
  ...ownedByDeployment,
  memberId: idOf(users),
  costCentreId: idOf(costCentres),
  currency: text().notNull(),
  hourly: numeric().notNull(),
  hours: doublePrecision(),
  upfront: numeric().notNull(),
  beyondLimits: boolean().notNull(),
});
