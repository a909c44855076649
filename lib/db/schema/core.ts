import { sql } from "drizzle-orm";
import {
  bigserial,
  boolean,
  index,
  integer,
  jsonb,
  pgTable,
  primaryKey,
  text,
  timestamp,
  uniqueIndex,
  uuid,
} from "drizzle-orm/pg-core";
import type { AuditAction } from "@/lib/audit/audit";
import type { Price } from "@/lib/blueprints/price";
import type { CloudId } from "@/lib/clouds/types";
import type { Failure, Plan, Recovered, ResourceRecord, RunEvent } from "@/lib/engine/types";
import type { JsonObject } from "@/lib/json";
import type { Schedule } from "@/lib/lifecycle/schedule";
import type { Locale } from "@/lib/locales";
import { ROLES } from "@/lib/role-names";
import type { StoredLock } from "@/lib/templates/locks";

export const SSO_PROVIDERS = ["oidc", "github"] as const;
export type SsoProvider = (typeof SSO_PROVIDERS)[number];
export const RUN_KINDS = ["deploy", "destroy", "import", "recover"] as const;
export const RUN_STATUSES = [
  "planQueued",
  "planning",
  "planned",
  "applyQueued",
  "applying",
  "succeeded",
  "failed",
  "cancelled",
  "interrupted",
  "discarded",
] as const;
export const DEPLOYMENT_STATUSES = ["draft", "ready", "incomplete", "storageKept", "destroyed"] as const;

export const moment = { withTimezone: true };

export const identity = {
  id: uuid().primaryKey().defaultRandom(),
  createdAt: timestamp(moment).notNull().defaultNow(),
};

/** Facts about this installation, by name. */
export const installation = pgTable("installation", {
  name: text().primaryKey(),
  value: text().notNull(),
});

export const teams = pgTable("teams", { ...identity, name: text().notNull() });

export const users = pgTable("users", {
  ...identity,
  email: text().notNull().unique(),
  name: text().notNull(),
  passwordHash: text(),
  passwordChangedAt: timestamp(moment),
  /** The language of their email. */
  locale: text().$type<Locale>().notNull().default("en"),
  wantsEmail: boolean().notNull().default(true),
});

export const ownedByTeam = {
  teamId: uuid()
    .notNull()
    .references(() => teams.id),
};
export const ownedByUser = {
  userId: uuid()
    .notNull()
    .references(() => users.id),
};
export const authored = {
  createdBy: uuid()
    .notNull()
    .references(() => users.id),
};

export const signIns = pgTable("sign_ins", {
  ...identity,
  ...ownedByUser,
  expiresAt: timestamp(moment).notNull(),
  /** The team that it shows. */
  teamId: uuid().references(() => teams.id),
  method: text({ enum: ["password", ...SSO_PROVIDERS] })
    .notNull()
    .default("password"),
  address: text(),
  userAgent: text(),
});

export const members = pgTable(
  "members",
  {
    ...ownedByTeam,
    ...ownedByUser,
    role: text({ enum: ROLES }).notNull(),
    /** Set while the membership follows that provider's groups. */
    provider: text({ enum: SSO_PROVIDERS }),
    joinedAt: timestamp(moment).notNull().defaultNow(),
  },
  (table) => [primaryKey({ columns: [table.userId, table.teamId] })],
);

export const accounts = pgTable(
  "accounts",
  {
    ...identity,
    ...ownedByTeam,
    name: text().notNull(),
    cloud: text().$type<CloudId>().notNull(),
    sandbox: boolean().notNull().default(false),
    /** Set on the accounts of the sample fleet. */
    sample: text({ enum: ["building", "ready", "failed"] }),
    /** Who the cloud said the credentials belong to. */
    cloudAccountId: text().notNull(),
    /** The credentials' fields that are no secret. */
    details: jsonb().$type<JsonObject>().notNull(),
    sealedCredentials: text().notNull(),
    checkedAt: timestamp(moment).notNull().defaultNow(),
    /** When its data was last queued for collection. */
    queuedAt: timestamp(moment),
    removedAt: timestamp(moment),
  },
  (table) => [
    uniqueIndex("accounts_name")
      .on(table.teamId, sql`lower(name)`)
      .where(sql`removed_at is null`),
  ],
);

export const ownedByAccount = {
  accountId: uuid()
    .notNull()
    .references(() => accounts.id),
};

export const deployments = pgTable(
  "deployments",
  {
    ...identity,
    ...ownedByTeam,
    ...authored,
    name: text().notNull(),
    blueprintId: text().notNull(),
    ...ownedByAccount,
    region: text().notNull(),
    /** What the last applied run left behind. */
    status: text({ enum: DEPLOYMENT_STATUSES }).notNull().default("draft"),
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
    lock: jsonb().$type<StoredLock>(),
    expiresAt: timestamp(moment),
    /** When the timer next warns of the expiry, or acts on it. */
    expiryDueAt: timestamp(moment),
    schedule: jsonb().$type<Schedule>(),
    scheduleDueAt: timestamp(moment),
    protected: boolean().notNull().default(false),
    updatedAt: timestamp(moment).notNull().defaultNow(),
    removedAt: timestamp(moment),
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

export const ownedByDeployment = {
  deploymentId: uuid()
    .notNull()
    .references(() => deployments.id),
};

export const revisions = pgTable(
  "revisions",
  {
    ...identity,
    ...ownedByTeam,
    ...ownedByDeployment,
    ...authored,
    number: integer().notNull(),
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
    ...identity,
    ...ownedByTeam,
    ...ownedByDeployment,
    ...authored,
    number: integer().notNull(),
    kind: text({ enum: RUN_KINDS }).notNull(),
    status: text({ enum: RUN_STATUSES }).notNull().default("planQueued"),
    revision: integer().notNull(),
    /** For a destroy: leave the resources that hold users' files. */
    keepStorage: boolean().notNull().default(false),
    /** Set if no person started it. */
    trigger: text({ enum: ["expiry", "schedule", "interruption"] }),
    /** It plans from the cloud's present values, not from those last recorded. */
    refresh: boolean().notNull().default(false),
    recovered: jsonb().$type<Recovered[]>().notNull().default([]),
    logPruned: boolean().notNull().default(false),
    /** When its worker last said that it lives. */
    heartbeatAt: timestamp(moment),
    /** For an import: what to adopt. */
    imports: jsonb().$type<ResourceRecord[]>().notNull().default([]),
    plan: jsonb().$type<Plan>(),
    priceBefore: jsonb().$type<Price>(),
    priceAfter: jsonb().$type<Price>(),
    /** What ties the apply to the plan; see `PlanBinding`. */
    sealedBinding: text(),
    failure: jsonb().$type<Failure>(),
    /** The process group of the engine, until it is known to have ended in order. */
    enginePid: integer(),
    confirmedBy: uuid().references(() => users.id),
    confirmedAt: timestamp(moment),
    cancelRequestedAt: timestamp(moment),
    finishedAt: timestamp(moment),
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
    runId: uuid()
      .notNull()
      .references(() => runs.id),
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
    ...identity,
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
  },
  (table) => [uniqueIndex("templates_name").on(table.teamId, sql`lower(name)`)],
);

export const auditEntries = pgTable(
  "audit_entries",
  {
    id: bigserial({ mode: "number" }).primaryKey(),
    ...ownedByTeam,
    at: timestamp(moment).notNull().defaultNow(),
    /** Null when Slipway itself acted. */
    userId: uuid().references(() => users.id),
    address: text(),
    /** The name of the token, if one was used. */
    token: text(),
    action: text().$type<AuditAction>().notNull(),
    targetId: uuid().notNull(),
    details: jsonb().$type<JsonObject>().notNull(),
  },
  (table) => [index("audit_by_team").on(table.teamId, table.id)],
);

export type Account = typeof accounts.$inferSelect;
export type Deployment = typeof deployments.$inferSelect;
export type Revision = typeof revisions.$inferSelect;
export type Template = typeof templates.$inferSelect;
export type Run = typeof runs.$inferSelect;
