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
  unique,
  uniqueIndex,
  uuid,
} from "drizzle-orm/pg-core";
import type { Shortfall } from "@/lib/blueprints/fleet";
import type { Billing } from "@/lib/clouds/billing";
import type { Activity } from "@/lib/clouds/monitor";
import type { PriceSource, Stock } from "@/lib/clouds/types";
import type { AlertKind } from "@/lib/identity/core/notification-kinds";
import { accounts, ownedByAccount, ownedByTeam, ownedByUser, users } from "@/lib/identity/tables";
import { idAndCreatedAt, idOf, withTimeZone } from "@/lib/platform/db/tables";
import type { Problem } from "@/lib/platform/errors";
import type { Money } from "@/lib/platform/money";
import { costCentres, deployments, ownedByDeployment, runs } from "@/lib/provisioning/tables";

export const COLLECTION_KINDS = ["fleet", "market", "interruptions", "load", "bills"] as const;

const currencyScope = { currency: text().notNull(), sandbox: boolean().notNull() };

/** When each kind of data last came from an account, and why it did not come again. */
export const collections = pgTable(
  "collections",
  {
    ...ownedByAccount,
    kind: text({ enum: COLLECTION_KINDS }).notNull(),
    succeededAt: timestamp(withTimeZone),
    problem: jsonb().$type<Problem>(),
  },
  (table) => [primaryKey({ columns: [table.accountId, table.kind] })],
);

export const billDays = pgTable(
  "bill_days",
  { ...ownedByAccount, day: date().notNull(), readAt: timestamp(withTimeZone).notNull() },
  (table) => [primaryKey({ columns: [table.accountId, table.day] })],
);

export const billLines = pgTable(
  "bill_lines",
  {
    ...ownedByTeam,
    ...ownedByAccount,
    day: date().notNull(),
    resourceId: text().notNull(),
    product: text().notNull(),
    oneOff: boolean().notNull(),
    name: text().notNull(),
    ...currencyScope,
    amount: numeric().notNull(),
    saved: numeric(),
    tags: jsonb().$type<Record<string, string>>().notNull(),
    /** Null for spend that matches no deployment. */
    deploymentId: idOf(deployments),
  },
  (table) => [
    primaryKey({
      name: "bill_lines_key",
      columns: [table.accountId, table.day, table.resourceId, table.product, table.currency, table.oneOff],
    }),
    index("bill_lines_team").on(table.teamId, table.day),
    index("bill_lines_deployment").on(table.deploymentId, table.day),
  ],
);

const headcount = { wanted: integer().notNull(), running: integer().notNull(), spot: integer().notNull() };

export interface FleetRate {
  currency: string;
  hourly: string;
  /** What the spot nodes cost less than on demand, per hour. */
  saving: string;
}

/** A deployment's machines as last seen. */
export const fleets = pgTable(
  "fleets",
  {
    deploymentId: idOf(deployments).primaryKey(),
    ...ownedByTeam,
    at: timestamp(withTimeZone).notNull(),
    /** The one that was live then. */
    revision: integer(),
    ...headcount,
    /** Nodes that run on demand although the spec asks for spot. */
    fallbacks: integer().notNull(),
    idle: integer().notNull(),
    unpriced: integer().notNull(),
    sandbox: boolean().notNull(),
    /** One for each currency in which a node has a price. */
    rates: jsonb().$type<FleetRate[]>().notNull().default([]),
    limits: jsonb().$type<Record<string, string>>().notNull(),
    tags: jsonb().$type<Record<string, string>>().notNull(),
    activity: jsonb().$type<Activity[]>().notNull(),
    shortfall: jsonb().$type<Shortfall>(),
  },
  (table) => [index("fleets_team").on(table.teamId)],
);

/** A row for each change. */
export const fleetSamples = pgTable(
  "fleet_samples",
  { ...ownedByDeployment, at: timestamp(withTimeZone).notNull(), ...headcount },
  (table) => [primaryKey({ columns: [table.deploymentId, table.at] })],
);

/** What a fleet came to in a day in one currency, at the prices of the time. An hour is counted in only one of its rows. */
export const dailyUsage = pgTable(
  "daily_usage",
  {
    ...ownedByTeam,
    ...ownedByDeployment,
    day: date().notNull(),
    sandbox: boolean().notNull(),
    currency: text(),
    estimate: numeric().notNull(),
    saved: numeric().notNull(),
    hours: doublePrecision().notNull(),
    missingNodeHours: doublePrecision().notNull(),
  },
  (table) => [
    unique("daily_usage_key").on(table.deploymentId, table.day, table.currency).nullsNotDistinct(),
    index("daily_usage_team").on(table.teamId, table.day),
  ],
);

/** What one person's jobs for one cost centre took of a deployment's day. It is taken out of the deployment's own split. */
export const jobCharges = pgTable(
  "job_charges",
  {
    ...ownedByTeam,
    ...ownedByDeployment,
    day: date().notNull(),
    memberId: idOf(users),
    costCentreId: idOf(costCentres),
    ...currencyScope,
    billed: numeric().notNull(),
    estimate: numeric().notNull(),
    /** On the day of the last collection: the share of the nodes that their jobs held then. */
    hourly: numeric().notNull(),
    /** For how long they will, on average by cost. Null if one of those jobs has no time limit. */
    hours: doublePrecision(),
  },
  (table) => [
    index("job_charges_team").on(table.teamId, table.day),
    index("job_charges_deployment").on(table.deploymentId, table.day),
  ],
);

export const nodes = pgTable(
  "nodes",
  {
    ...ownedByDeployment,
    id: text().notNull(),
    name: text().notNull(),
    instanceType: text().notNull(),
    zone: text().notNull(),
    billing: text().$type<Billing>().notNull(),
    service: boolean().notNull(),
    fallback: boolean().notNull(),
    queue: text(),
    /** Someone asked for its end, so that is no interruption. */
    dismissed: boolean().notNull().default(false),
    hourly: numeric(),
    currency: text(),
    cpuUse: doublePrecision(),
    startedAt: timestamp(withTimeZone).notNull(),
    goneAt: timestamp(withTimeZone),
    /** It is gone from its deployment, but is on subscription and still exists. */
    leftBehind: boolean().notNull().default(false),
    /** `lost`: it vanished unasked, in a cloud that does not report interruptions. */
    ending: text({ enum: ["interrupted", "lost", "removed"] }),
  },
  (table) => [primaryKey({ columns: [table.deploymentId, table.id] })],
);

const typeInRegion = { ...ownedByAccount, region: text().notNull(), instanceType: text().notNull() };
const market = { ...typeInRegion, zone: text().notNull(), at: timestamp(withTimeZone).notNull() };

/** Types whose markets are collected although no deployment uses them. */
export const watches = pgTable("watches", typeInRegion, (table) => [
  primaryKey({ columns: [table.accountId, table.region, table.instanceType] }),
]);

/** One type in one zone, as last seen. */
export const spotMarkets = pgTable(
  "spot_markets",
  {
    ...market,
    currency: text().notNull(),
    price: numeric().notNull(),
    onDemand: numeric(),
    stock: text().$type<Stock>().notNull(),
    interruptionRate: doublePrecision(),
    cpu: doublePrecision().notNull(),
    memory: doublePrecision().notNull(),
    gpu: doublePrecision().notNull(),
  },
  (table) => [
    primaryKey({
      name: "spot_markets_key",
      columns: [table.accountId, table.region, table.instanceType, table.zone],
    }),
  ],
);

export const spotPrices = pgTable("spot_prices", { ...market, price: numeric().notNull() }, (table) => [
  primaryKey({
    name: "spot_prices_key",
    columns: [table.accountId, table.region, table.instanceType, table.at, table.zone],
  }),
]);

/** A row for each change. No cloud keeps a history of stock. */
export const spotStock = pgTable("spot_stock", { ...market, available: boolean().notNull() }, (table) => [
  primaryKey({
    name: "spot_stock_key",
    columns: [table.accountId, table.region, table.instanceType, table.at, table.zone],
  }),
]);

export const budgets = pgTable(
  "budgets",
  {
    ...idAndCreatedAt,
    ...ownedByTeam,
    /** With none of these three, it is the whole team's. */
    deploymentId: idOf(deployments),
    costCentreId: idOf(costCentres),
    userId: idOf(users),
    /** Without them, it is for each month. */
    firstDay: date(),
    lastDay: date(),
    /** It refuses what does not fit, whatever the policy says, and stops growth once it is used up. */
    blocks: boolean().notNull().default(false),
    ...currencyScope,
    /** It also counts the other currencies, at the team's exchange rates. */
    converted: boolean().notNull().default(false),
    amount: numeric("monthly").notNull(),
    warnAtPercent: integer().notNull(),
  },
  (table) => [
    unique("budgets_scope")
      .on(
        table.teamId,
        table.deploymentId,
        table.costCentreId,
        table.userId,
        table.currency,
        table.sandbox,
        table.firstDay,
      )
      .nullsNotDistinct(),
  ],
);

export const alerts = pgTable(
  "alerts",
  {
    id: uuid().primaryKey().defaultRandom(),
    ...ownedByTeam,
    /** Who decides whether it still holds: an account, or the team's budgets. */
    scope: text().notNull(),
    key: text().notNull(),
    kind: text().$type<AlertKind>().notNull(),
    deploymentId: idOf(deployments),
    sandbox: boolean().notNull(),
    params: jsonb().$type<Record<string, string | number>>().notNull(),
    since: timestamp(withTimeZone).notNull(),
    /** Null while its condition has not yet lasted long enough. */
    firedAt: timestamp(withTimeZone),
    resolvedAt: timestamp(withTimeZone),
  },
  (table) => [
    uniqueIndex("alerts_open")
      .on(table.scope, table.key)
      .where(sql`resolved_at is null`),
    index("alerts_team").on(table.teamId, table.firedAt),
  ],
);

/** What is computed from the tables above after each collection. It can be deleted at any time. */
export const reports = pgTable(
  "reports",
  {
    ...ownedByTeam,
    name: text().notNull(),
    at: timestamp(withTimeZone).notNull(),
    content: text().notNull(),
  },
  (table) => [primaryKey({ columns: [table.teamId, table.name] })],
);

export type Fleet = typeof fleets.$inferSelect;
export type FleetNode = typeof nodes.$inferSelect;
export type SpotMarket = typeof spotMarkets.$inferSelect;
export type Budget = typeof budgets.$inferSelect;
export type Alert = typeof alerts.$inferSelect;

/** Something that a scan found in an account. */
export interface FoundResource {
  /** The provider's id. */
  id: string;
  name: string;
  region: string;
  /** Null for a disk or address that no blueprint holds by itself. */
  blueprintId: string | null;
  detail?: string;
  /** The cluster that it is in. */
  parentId?: string;
  /** Its running machines. Null if it can have none, or the cloud did not say. */
  size: { nodes: number; instanceTypes: string[] } | null;
  /** Null while no quote or bill tells. */
  monthlyCost: (Money & { source: PriceSource }) | null;
  /** The tool that its tags name as its manager. */
  managedBy: "Terraform" | "Pulumi" | "ROS" | null;
  /** Set if it is billed and attached to nothing. */
  unused: "disk" | "address" | "fileSystem" | null;
  /** The last scan has not come to its region, or could not read all of it. */
  fromEarlierScan?: boolean;
}

/** The last scan of an account. */
export const scans = pgTable("scans", {
  accountId: idOf(accounts).primaryKey(),
  startedAt: timestamp(withTimeZone).notNull(),
  finishedAt: timestamp(withTimeZone),
  regions: integer().notNull(),
  regionsDone: integer().notNull(),
  found: jsonb().$type<FoundResource[]>().notNull(),
  /** What could not be read. The rest still is. */
  gaps: jsonb().$type<{ region: string; problem: Problem }[]>().notNull(),
});

export type Scan = typeof scans.$inferSelect;

/** What someone has ticked for import. It waits until it has a run or a problem. */
export const pendingImports = pgTable(
  "pending_imports",
  {
    ...ownedByAccount,
    ...ownedByUser,
    resource: jsonb().$type<FoundResource>().notNull(),
    resourceId: text().notNull(),
    expiresInDays: integer(),
    runId: idOf(runs),
    /** How many runs it has had. */
    tries: integer().notNull().default(0),
    problem: jsonb().$type<Problem>(),
  },
  (table) => [primaryKey({ columns: [table.accountId, table.resourceId] })],
);

/** One `currency` is `rate` of `into`, from that day until a later rate. The first also stands for the days before it. */
export const exchangeRates = pgTable(
  "exchange_rates",
  {
    id: uuid().primaryKey().defaultRandom(),
    ...ownedByTeam,
    currency: text().notNull(),
    into: text("into_currency").notNull(),
    since: date().notNull(),
    rate: numeric().notNull(),
  },
  (table) => [uniqueIndex("exchange_rates_day").on(table.teamId, table.into, table.currency, table.since)],
);

/** What following the advisor would save, as last worked out. */
export const savings = pgTable("savings", {
  deploymentId: idOf(deployments).primaryKey(),
  at: timestamp(withTimeZone).notNull(),
  revision: integer().notNull(),
  monthly: numeric().notNull(),
  currency: text().notNull(),
});
