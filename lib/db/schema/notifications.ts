import { sql } from "drizzle-orm";
import {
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
import type { Problem } from "@/lib/errors";
import type { Locale } from "@/lib/locales";
import type { ChannelKind, NotificationKind, NotificationTopic } from "@/lib/notifications/kinds";
import { identity, moment, ownedByTeam, ownedByUser, users } from "./core";

export const notifications = pgTable(
  "notifications",
  {
    ...identity,
    ...ownedByTeam,
    kind: text().$type<NotificationKind>().notNull(),
    params: jsonb().$type<Record<string, string | number>>().notNull(),
    /** The page that it is about. */
    path: text().notNull(),
    sandbox: boolean().notNull(),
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
  { ...ownedByUser, ...ofNotification, readAt: timestamp(moment) },
  (table) => [primaryKey({ columns: [table.userId, table.notificationId] })],
);

export const channels = pgTable(
  "channels",
  {
    ...identity,
    ...ownedByTeam,
    name: text().notNull(),
    kind: text().$type<ChannelKind>().notNull(),
    topics: jsonb().$type<NotificationTopic[]>().notNull(),
    locale: text().$type<Locale>().notNull(),
    /** An email address, or the host of a webhook. The rest of a webhook's address is a secret. */
    shownTarget: text().notNull(),
    sealedTarget: text().notNull(),
  },
  (table) => [uniqueIndex("channels_name").on(table.teamId, sql`lower(name)`)],
);

/** One notification on its way to a channel, or to one person's email. */
export const deliveries = pgTable(
  "deliveries",
  {
    ...identity,
    ...ownedByTeam,
    ...ofNotification,
    channelId: uuid().references(() => channels.id, { onDelete: "cascade" }),
    userId: uuid().references(() => users.id),
    status: text({ enum: ["pending", "delivered", "failed"] })
      .notNull()
      .default("pending"),
    tries: integer().notNull().default(0),
    dueAt: timestamp(moment).notNull().defaultNow(),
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
