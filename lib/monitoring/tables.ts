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
import type { Subject } from "@/lib/identity/core/channel-filter";
import type { AlertKind } from "@/lib/identity/core/notification-kinds";
import { accounts, authored, ownedByAccount, ownedByTeam, ownedByUser, users } from "@/lib/identity/tables";
import { idAndCreatedAt, idOf, withTimeZone } from "@/lib/platform/db/tables";
import type { Problem } from "@/lib/platform/errors";
import type { Money } from "@/lib/platform/money";
import { costCentres, deployments, ownedByDeployment, runs } from "@/lib/provisioning/tables";

export const COLLECTION_KINDS = ["fleet", "market", "interruptions", "load", "bills"] as const;

const currencyScope = { currency: text().notNull(), sandbox: boolean().notNull() };

/** Each row says when a kind of data last came from an account, and why it has not come since. */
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
    /** This is null for spend that matches no deployment. */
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
  /** The spot nodes cost this much less than on demand, per hour. */
  saving: string;
}

/** Each row sums up a deployment's machines as they were last seen. */
export const fleets = pgTable(
  "fleets",
  {
    deploymentId: idOf(deployments).primaryKey(),
    ...ownedByTeam,
    at: timestamp(withTimeZone).notNull(),
    /** This revision was live at that time. */
    revision: integer(),
    ...headcount,
    /** This many nodes run on demand although the spec asks for spot. */
    fallbacks: integer().notNull(),
    idle: integer().notNull(),
    unpriced: integer().notNull(),
    sandbox: boolean().notNull(),
    /** There is a rate for each currency in which a node has a price. */
    rates: jsonb().$type<FleetRate[]>().notNull().default([]),
    limits: jsonb().$type<Record<string, string>>().notNull(),
    tags: jsonb().$type<Record<string, string>>().notNull(),
    activity: jsonb().$type<Activity[]>().notNull(),
    shortfall: jsonb().$type<Shortfall>(),
  },
  (table) => [index("fleets_team").on(table.teamId)],
);

/** A row is added whenever a fleet's counts change. */
export const fleetSamples = pgTable(
  "fleet_samples",
  { ...ownedByDeployment, at: timestamp(withTimeZone).notNull(), ...headcount },
  (table) => [primaryKey({ columns: [table.deploymentId, table.at] })],
);

/** Each row is a fleet's estimated cost for a day in one currency. Only one currency's row counts the hours. */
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
  },
  (table) => [
    unique("daily_usage_key").on(table.deploymentId, table.day, table.currency).nullsNotDistinct(),
    index("daily_usage_team").on(table.teamId, table.day),
  ],
);

/** Each row is what one person's jobs for one cost centre cost in a day. That is subtracted from the deployment's own split. */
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
    /** On the day of the last collection, this is the hourly cost of what those jobs held then. */
    hourly: numeric().notNull(),
    /** The jobs will run this much longer, weighted by cost. It is null if one of them has no time limit. */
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
    /** Someone asked to remove the node, so its end is no interruption. */
    dismissed: boolean().notNull().default(false),
    hourly: numeric(),
    currency: text(),
    cpuUse: doublePrecision(),
    /** The node has been idle at every collection since this time. */
    idleSince: timestamp(withTimeZone),
    startedAt: timestamp(withTimeZone).notNull(),
    goneAt: timestamp(withTimeZone),
    /** The node has left its deployment, but is on subscription and still exists. */
    leftBehind: boolean().notNull().default(false),
    /** A node is `lost` if it vanished unasked, in a cloud that does not report interruptions. */
    ending: text({ enum: ["interrupted", "lost", "removed"] }),
  },
  (table) => [primaryKey({ columns: [table.deploymentId, table.id] })],
);

const typeInRegion = { ...ownedByAccount, region: text().notNull(), instanceType: text().notNull() };
const market = { ...typeInRegion, zone: text().notNull(), at: timestamp(withTimeZone).notNull() };

/** The markets of these types are collected even if no deployment uses them. */
export const watches = pgTable("watches", typeInRegion, (table) => [
  primaryKey({ columns: [table.accountId, table.region, table.instanceType] }),
]);

/** Each row is one type in one zone, as it was last seen. */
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

/** A row is added whenever stock changes, because no cloud keeps a history of it. */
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
    /** A budget with none of these three ids is the whole team's. */
    deploymentId: idOf(deployments),
    costCentreId: idOf(costCentres),
    userId: idOf(users),
    /** A budget without these days is monthly. */
    firstDay: date(),
    lastDay: date(),
    /** A blocking budget refuses what does not fit, whatever the policy says, and stops growth once it is used up. */
    blocks: boolean().notNull().default(false),
    ...currencyScope,
    /** A converted budget also counts the other currencies, at the team's exchange rates. */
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
    /** This is the id of the account, or for a budget the team, whose review decides whether the alert still holds. */
    scope: text().notNull(),
    key: text().notNull(),
    kind: text().$type<AlertKind>().notNull(),
    deploymentId: idOf(deployments),
    sandbox: boolean().notNull(),
    params: jsonb().$type<Record<string, string | number>>().notNull(),
    since: timestamp(withTimeZone).notNull(),
    /** This is null until the condition has lasted long enough. */
    firedAt: timestamp(withTimeZone),
    resolvedAt: timestamp(withTimeZone),
    /** This is null until the alert has been announced, which a silence puts off. */
    announcedAt: timestamp(withTimeZone),
    /** The channels were chosen by this, so the same ones hear of the end. It is null if nobody was told. */
    subject: jsonb().$type<Subject>(),
    acknowledgedAt: timestamp(withTimeZone),
    acknowledgedBy: idOf(users),
  },
  (table) => [
    uniqueIndex("alerts_open")
      .on(table.scope, table.key)
      .where(sql`resolved_at is null`),
    index("alerts_team").on(table.teamId, table.firedAt),
  ],
);

/** A silence belongs to a condition and not to one alert, so it also covers the condition's return. */
export const silences = pgTable(
  "silences",
  {
    scope: text().notNull(),
    key: text().notNull(),
    ...authored,
    until: timestamp(withTimeZone).notNull(),
    reason: text().notNull(),
  },
  (table) => [primaryKey({ columns: [table.scope, table.key] })],
);

/** Reports are a cache that each collection computes from the tables above. They can be deleted at any time. */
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

export interface FoundResource {
  /** This is the id that the Pulumi provider uses. */
  id: string;
  name: string;
  region: string;
  /** This is null for a disk or address that no blueprint holds by itself. */
  blueprintId: string | null;
  detail?: string;
  /** The resource is in this cluster. */
  parentId?: string;
  /** This describes the running machines. It is null if there can be none, or the cloud did not say. */
  size: { nodes: number; instanceTypes: string[] } | null;
  /** The cost is null while there is no quote or bill for it. */
  monthlyCost: (Money & { source: PriceSource }) | null;
  /** The resource's tags name this tool as its manager. */
  managedBy: "Terraform" | "Pulumi" | "ROS" | null;
  /** This is set if the resource is billed but attached to nothing. */
  unused: "disk" | "address" | "fileSystem" | null;
  /** The last scan has not come to the resource's region yet, or could not read all of it. */
  fromEarlierScan?: boolean;
}

/** Only the last scan of each account is kept. */
export const scans = pgTable("scans", {
  accountId: idOf(accounts).primaryKey(),
  startedAt: timestamp(withTimeZone).notNull(),
  finishedAt: timestamp(withTimeZone),
  regions: integer().notNull(),
  regionsDone: integer().notNull(),
  found: jsonb().$type<FoundResource[]>().notNull(),
  /** These regions could not be read in full. The scan goes on with the others. */
  gaps: jsonb().$type<{ region: string; problem: Problem }[]>().notNull(),
});

export type Scan = typeof scans.$inferSelect;

/** Each row is a resource that someone has chosen to import. It waits until it has a run or a problem. */
export const pendingImports = pgTable(
  "pending_imports",
  {
    ...ownedByAccount,
    ...ownedByUser,
    resource: jsonb().$type<FoundResource>().notNull(),
    resourceId: text().notNull(),
    expiresInDays: integer(),
    runId: idOf(runs),
    /** The import has had this many runs. */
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
