import { sql } from "drizzle-orm";
import {
  bigserial,
  boolean,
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
import type { Billing } from "@/lib/clouds/billing";
import type { CloudId } from "@/lib/clouds/registry";
import { idAndCreatedAt, idOf, withTimeZone } from "@/lib/platform/db/tables";
import type { Problem } from "@/lib/platform/errors";
import type { JsonObject } from "@/lib/platform/json";
import type { Locale } from "@/lib/platform/locales";
import type { AuditAction } from "./core/audit-actions";
import type { ChannelFilter } from "./core/channel-filter";
import type { AlertEvent, ChannelKind, NotificationKind, NotificationTopic } from "./core/notification-kinds";
import type { Role, SsoProvider } from "./core/role-names";
import type { Scope } from "./core/roles";

export const teams = pgTable("teams", { ...idAndCreatedAt, name: text().notNull() });

export const users = pgTable("users", {
  ...idAndCreatedAt,
  email: text().notNull().unique(),
  name: text().notNull(),
  passwordHash: text(),
  passwordChangedAt: timestamp(withTimeZone),
  /** Email to the person is in this language. */
  locale: text().$type<Locale>().notNull().default("en"),
  wantsEmail: boolean().notNull().default(true),
});

export const ownedByTeam = { teamId: idOf(teams).notNull() };

export const ownedByUser = { userId: idOf(users).notNull() };

export const authored = { createdBy: idOf(users).notNull() };

export const signIns = pgTable("sign_ins", {
  ...idAndCreatedAt,
  ...ownedByUser,
  expiresAt: timestamp(withTimeZone).notNull(),
  /** The pages show this team. */
  teamId: idOf(teams),
  method: text().$type<"password" | SsoProvider>().notNull().default("password"),
  address: text(),
  userAgent: text(),
});

export const members = pgTable(
  "members",
  {
    ...ownedByTeam,
    ...ownedByUser,
    role: text().$type<Role>().notNull(),
    /** This is set while the membership follows that provider's groups. */
    provider: text().$type<SsoProvider>(),
    /** The provider last reported the person's groups at this time. */
    confirmedAt: timestamp(withTimeZone).notNull().defaultNow(),
    joinedAt: timestamp(withTimeZone).notNull().defaultNow(),
  },
  (table) => [primaryKey({ columns: [table.userId, table.teamId] })],
);

export const accounts = pgTable(
  "accounts",
  {
    ...idAndCreatedAt,
    ...ownedByTeam,
    name: text().notNull(),
    cloud: text().$type<CloudId>().notNull(),
    sandbox: boolean().notNull().default(false),
    /** Only the accounts of the sample fleet have this. */
    sample: text({ enum: ["building", "ready", "failed"] }),
    /** The cloud said that the credentials belong to this account. */
    cloudAccountId: text().notNull(),
    /** These are the credentials' fields that are not secret. */
    details: jsonb().$type<JsonObject>().notNull(),
    sealedCredentials: text().notNull(),
    checkedAt: timestamp(withTimeZone).notNull().defaultNow(),
    /** The account was last queued for collection at this time. */
    queuedAt: timestamp(withTimeZone),
    /** Savings were last looked for at this time. */
    reviewedAt: timestamp(withTimeZone),
    removedAt: timestamp(withTimeZone),
  },
  (table) => [
    uniqueIndex("accounts_name")
      .on(table.teamId, sql`lower(name)`)
      .where(sql`removed_at is null`),
  ],
);

export const ownedByAccount = { accountId: idOf(accounts).notNull() };

export const auditEntries = pgTable(
  "audit_entries",
  {
    id: bigserial({ mode: "number" }).primaryKey(),
    ...ownedByTeam,
    at: timestamp(withTimeZone).notNull().defaultNow(),
    /** The user is null when Slipway itself acted. */
    userId: idOf(users),
    address: text(),
    /** This is the name of the token, if one was used. */
    token: text(),
    action: text().$type<AuditAction>().notNull(),
    targetId: uuid().notNull(),
    details: jsonb().$type<JsonObject>().notNull(),
  },
  (table) => [index("audit_by_team").on(table.teamId, table.id)],
);

export type Account = typeof accounts.$inferSelect;

/** Each row links a user to their id at a single sign-on provider. */
export const identities = pgTable(
  "identities",
  { provider: text().$type<SsoProvider>().notNull(), subject: text().notNull(), ...ownedByUser },
  (table) => [primaryKey({ columns: [table.provider, table.subject] })],
);

export const groupMappings = pgTable(
  "group_mappings",
  {
    ...idAndCreatedAt,
    ...ownedByTeam,
    provider: text().$type<SsoProvider>().notNull(),
    /** The name is in lower case. */
    name: text().notNull(),
    role: text().$type<Role>().notNull(),
  },
  (table) => [uniqueIndex("group_mappings_name").on(table.teamId, table.provider, table.name)],
);

export const invitations = pgTable(
  "invitations",
  {
    ...idAndCreatedAt,
    ...ownedByTeam,
    ...authored,
    email: text().notNull(),
    role: text().$type<Role>().notNull(),
    codeHash: text().notNull().unique(),
    expiresAt: timestamp(withTimeZone).notNull(),
  },
  (table) => [uniqueIndex("invitations_email").on(table.teamId, table.email)],
);

export const tokens = pgTable("tokens", {
  ...idAndCreatedAt,
  ...ownedByTeam,
  ...ownedByUser,
  name: text().notNull(),
  hash: text().notNull().unique(),
  scopes: jsonb().$type<Scope[]>().notNull(),
  /** If set, the token reaches only these cloud accounts. */
  accountIds: jsonb().$type<string[]>(),
  expiresAt: timestamp(withTimeZone).notNull(),
  usedAt: timestamp(withTimeZone),
});

/** The team's tokens of one name act as one user, who is no member and cannot sign in. */
export const serviceAccounts = pgTable(
  "service_accounts",
  {
    userId: idOf(users).primaryKey(),
    ...ownedByTeam,
    name: text().notNull(),
    role: text().$type<Role>().notNull(),
  },
  (table) => [uniqueIndex("service_accounts_name").on(table.teamId, sql`lower(name)`)],
);

export const idempotencyKeys = pgTable(
  "idempotency_keys",
  {
    ...idAndCreatedAt,
    ...ownedByTeam,
    ...ownedByUser,
    key: text().notNull(),
    fingerprint: text().notNull(),
    /** The response is null while the first request is in progress. */
    response: text(),
    /** This is stored instead of a response if the cloud may have done the work without answering. */
    problem: jsonb().$type<Problem>(),
  },
  (table) => [uniqueIndex("idempotency_keys_key").on(table.teamId, table.userId, table.key)],
);

export const notifications = pgTable(
  "notifications",
  {
    ...idAndCreatedAt,
    ...ownedByTeam,
    kind: text().$type<NotificationKind>().notNull(),
    params: jsonb().$type<Record<string, string | number>>().notNull(),
    /** The notification links to this page. */
    path: text().notNull(),
    sandbox: boolean().notNull(),
    alert: jsonb().$type<AlertEvent>(),
  },
  (table) => [index("notifications_team").on(table.teamId, table.createdAt)],
);

const ofNotification = {
  notificationId: uuid()
    .notNull()
    .references(() => notifications.id, { onDelete: "cascade" }),
};

export const inbox = pgTable(
  "inbox",
  { ...ownedByUser, ...ofNotification, readAt: timestamp(withTimeZone) },
  (table) => [primaryKey({ columns: [table.userId, table.notificationId] })],
);

export const channels = pgTable(
  "channels",
  {
    ...idAndCreatedAt,
    ...ownedByTeam,
    name: text().notNull(),
    kind: text().$type<ChannelKind>().notNull(),
    topics: jsonb().$type<NotificationTopic[]>().notNull(),
    accountIds: jsonb().$type<string[]>().notNull().default([]),
    tags: jsonb().$type<ChannelFilter["tags"]>().notNull().default([]),
    locale: text().$type<Locale>().notNull(),
    /** This says why an Alertmanager did not take the open alerts when they were last sent. */
    problem: jsonb().$type<Problem>(),
    /** This is an email address, or only the host of a webhook, because the rest of its address is a secret. */
    shownTarget: text().notNull(),
    sealedTarget: text().notNull(),
  },
  (table) => [uniqueIndex("channels_name").on(table.teamId, sql`lower(name)`)],
);

/** A delivery sends one notification to a channel, or to one person's email. */
export const deliveries = pgTable(
  "deliveries",
  {
    ...idAndCreatedAt,
    ...ownedByTeam,
    ...ofNotification,
    channelId: uuid().references(() => channels.id, { onDelete: "cascade" }),
    userId: idOf(users),
    status: text({ enum: ["pending", "delivered", "failed"] })
      .notNull()
      .default("pending"),
    tries: integer().notNull().default(0),
    dueAt: timestamp(withTimeZone).notNull().defaultNow(),
    problem: jsonb().$type<Problem>(),
  },
  (table) => [
    index("deliveries_team").on(table.teamId, table.createdAt),
    index("deliveries_due")
      .on(table.dueAt)
      .where(sql`status = 'pending'`),
  ],
);

export type Channel = typeof channels.$inferSelect;
export type Notification = typeof notifications.$inferSelect;

/** These prices cover what the cloud does not quote. They are learnt from bills, or given by an admin. */
export const unitPrices = pgTable(
  "unit_prices",
  {
    ...ownedByAccount,
    source: text({ enum: ["bill", "sheet"] }).notNull(),
    item: text().notNull(),
    region: text().notNull(),
    billing: text().$type<Billing>().notNull(),
    amount: numeric().notNull(),
    currency: text().notNull(),
    at: timestamp(withTimeZone).notNull(),
  },
  (table) => [
    primaryKey({
      name: "unit_prices_key",
      columns: [table.accountId, table.item, table.billing, table.region, table.source],
    }),
  ],
);
