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
import type { Issue } from "@/lib/platform/issues";
import type { JsonObject } from "@/lib/platform/json";
import type { DeploymentStatus } from "./core/deployment-status";
import type { FieldLimit } from "./core/field-limits";
import type { Following } from "./core/following";
import type { RunPlan } from "./core/plan";
import type { ApprovalReason, Exemption, Policy, REVIEW_KINDS } from "./core/policy";
import type { RunKind, RunStatus } from "./core/run-states";
import type { SizePrices } from "./core/setup";
import type { SpeculativeResult } from "./core/speculation";
import type { FormerSizes, HeldTimer, ScaleBack } from "./core/timers";
import type { Schedule } from "./core/weekly";

export const deployments = pgTable(
  "deployments",
  {
    ...idAndCreatedAt,
    ...ownedByTeam,
    /** The creator owns the deployment until it is handed over. */
    ownerId: uuid("created_by")
      .notNull()
      .references(() => users.id),
    /** These two lists hold the members with whom it is shared for Edit, and for Use. */
    editorIds: jsonb("shared_with").$type<string[]>().notNull().default([]),
    userIds: jsonb().$type<string[]>().notNull().default([]),
    exemption: jsonb().$type<Exemption>(),
    name: text().notNull(),
    blueprintId: text().notNull(),
    ...ownedByAccount,
    region: text().notNull(),
    /** The last applied run left this status. */
    status: text().$type<DeploymentStatus>().notNull().default("draft"),
    /** This revision was applied last, whole or in part. */
    appliedRevision: integer(),
    /** This revision's machines are running, if any are. */
    liveRevision: integer(),
    /** The present resources were adopted, not created. */
    imported: boolean().notNull().default(false),
    sealedPassphrase: text().notNull(),
    encryptionSalt: text(),
    resources: jsonb().$type<ResourceRecord[]>().notNull().default([]),
    outputs: jsonb().$type<JsonObject>().notNull().default({}),
    price: jsonb().$type<Price>(),
    /** This is the price without the stopped machines, while there are any. */
    priceWhileStopped: jsonb().$type<Price>(),
    sizePrices: jsonb().$type<SizePrices>(),
    /** Nodes were changed by hand, so the state lags behind the spec until a plan has read the cloud. */
    staleState: boolean().notNull().default(false),
    lock: jsonb().$type<StoredLock>(),
    expiresAt: timestamp(withTimeZone),
    /** The deployment is to live this long from its first successful apply, which clears the value. */
    lifetimeDays: integer(),
    /** The timer next warns of the expiry, or acts on it, at this time. */
    expiryDueAt: timestamp(withTimeZone),
    schedule: jsonb().$type<Schedule>(),
    scheduleDueAt: timestamp(withTimeZone),
    /** A scaling with an end goes back to these sizes. */
    scaleBack: jsonb().$type<ScaleBack>(),
    scaleBackDueAt: timestamp(withTimeZone),
    /** A used-up budget has lowered the autoscaling limits from these sizes. */
    budgetHold: jsonb().$type<FormerSizes>(),
    following: jsonb().$type<Following>(),
    /** These timers had fallen due when a backup was restored, so they wait for a person. */
    heldTimers: jsonb().$type<HeldTimer[]>().notNull().default([]),
    protected: boolean().notNull().default(false),
    /** The expiry and schedule do not wait for running jobs. */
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
    /** That revision was the applied one when this one was saved. */
    follows: integer(),
    specVersion: integer().notNull(),
    /** The spec holds a placeholder where a secret belongs. */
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
    /** A destroy leaves the resources that hold users' files. */
    keepStorage: boolean().notNull().default(false),
    /** This is set if no person started the run. */
    trigger: text({
      enum: ["expiry", "schedule", "scaleBack", "budget", "interruption", "upgrade", "advisor"],
    }),
    /** This says why Slipway started the run, where the trigger does not. */
    reason: jsonb().$type<Issue>(),
    /** The run plans from the cloud's present values, not from those last recorded. */
    refresh: boolean().notNull().default(false),
    /** A recovery puts this snapshot back first. */
    snapshotId: uuid(),
    /** The sizes that the run changes go back at this time. */
    until: timestamp(withTimeZone),
    /** With `end`, someone has agreed to end running jobs. With `wait`, a timer confirms once they are over. */
    onJobs: text({ enum: ["end", "wait"] }),
    recovered: jsonb().$type<Recovered[]>().notNull().default([]),
    logPruned: boolean().notNull().default(false),
    /** An import adopts these resources. */
    imports: jsonb().$type<ResourceRecord[]>().notNull().default([]),
    plan: jsonb().$type<RunPlan>(),
    priceBefore: jsonb().$type<Price>(),
    priceAfter: jsonb().$type<Price>(),
    sizePricesBefore: jsonb().$type<SizePrices>(),
    sizePrices: jsonb().$type<SizePrices>(),
    /** This is the price once the sizes have gone back at `until`. */
    priceScaledBack: jsonb().$type<Price>(),
    /** A timer's approval is for this revision, which has this price at the run's sizes. */
    standing: jsonb().$type<{ revision: number; price?: Price }>(),
    /** This holds the encrypted `PlanBinding`, which ties the apply to the plan. */
    sealedBinding: text(),
    failure: jsonb().$type<Failure>(),
    /** The apply has changed something, or may have. */
    tookEffect: boolean().notNull().default(false),
    /** The engine's process id stays until it is known to have ended in order. */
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

/** A speculative plan is shown, and can never be applied. It is kept for a day. */
export const speculativePlans = pgTable("speculative_plans", {
  ...idAndCreatedAt,
  ...ownedByTeam,
  ...ownedByAccount,
  ...authored,
  name: text().notNull(),
  /** This is null if no deployment has the name yet. */
  deploymentId: idOf(deployments),
  /** This holds the encrypted `Speculation` until it has been planned. */
  sealedRequest: text(),
  result: jsonb().$type<SpeculativeResult>(),
});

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
    /** These single values are open within bounds. */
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

/** A review is about one plan. A run is planned once, so an approval cannot outlive its plan. */
export const reviews = pgTable(
  "reviews",
  {
    ...idAndCreatedAt,
    ...ownedByUser,
    runId: idOf(runs).notNull(),
    kind: text().$type<(typeof REVIEW_KINDS)[number]>().notNull(),
    comment: text().notNull(),
    /** Approval was needed for these reasons at the time. */
    reasons: jsonb().$type<ApprovalReason[]>().notNull(),
  },
  (table) => [index("reviews_run").on(table.runId)],
);

/** These copies of a stack's state are in the database, so that they survive the loss of the state store. */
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

/** Holds each deployment's last check against the cloud. */
export const drifts = pgTable("drifts", {
  deploymentId: idOf(deployments).primaryKey(),
  askedAt: timestamp(withTimeZone).notNull(),
  checkedAt: timestamp(withTimeZone),
  resources: jsonb().$type<DriftedResource[]>().notNull().default([]),
  /** This is the spec with the cloud's values, if it can hold any of them. */
  accepted: jsonb().$type<JsonObject>(),
  failure: jsonb().$type<Failure>(),
});

/** Holds every resource and node that a deployment has had, because bills come after they have gone. */
export const claims = pgTable("claims", { resourceId: text().notNull(), ...ownedByDeployment }, (table) => [
  primaryKey({ columns: [table.resourceId, table.deploymentId] }),
]);

/** A deployment keeps this much of a locked template, even once that is removed. */
export interface StoredLock {
  template: string;
  /** The template's user fills in these fields. */
  open: string[];
  limits?: FieldLimit[];
}

export type DriftedResource = Omit<Drifted, "properties">;

/** Links each cluster user to a member. */
export const logins = pgTable(
  "logins",
  { ...ownedByDeployment, ...ownedByUser, name: text().notNull() },
  (table) => [
    primaryKey({ columns: [table.deploymentId, table.userId] }),
    uniqueIndex("logins_owner").on(table.deploymentId, table.name),
  ],
);

/** Records who owned a deployment's spend before it was handed over. */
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
    /** These people's new deployments are charged to the cost centre. */
    memberIds: jsonb().$type<string[]>().notNull(),
    closedAt: timestamp(withTimeZone),
  },
  (table) => [uniqueIndex("cost_centres_name").on(table.teamId, sql`lower(name)`)],
);

/** A share holds from `since` to the day before `until`. The shares of a day add up to 100. */
export const allocations = pgTable(
  "allocations",
  {
    ...ownedByTeam,
    /** This is the id of a deployment, of a resource that is in none, or of an account for the rest of its bill. */
    subject: text().notNull(),
    since: date().notNull(),
    until: date(),
    /** This is null for the part that goes to no cost centre. */
    costCentreId: idOf(costCentres),
    percent: numeric().notNull(),
  },
  (table) => [index("allocations_subject").on(table.subject, table.teamId)],
);

/** An ordered subscription counts in the budgets from here until the bill has it. */
export const purchases = pgTable(
  "purchases",
  { ...ownedByDeployment, day: date().notNull(), currency: text().notNull(), amount: numeric().notNull() },
  (table) => [index("purchases_day").on(table.day)],
);

/** An `Outlay` that the gate has cleared counts in the budgets until a collection has seen its effect. */
export const reservations = pgTable("reservations", {
  /** A reservation has the id of its cloud call, or of its roll. */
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
