import {
  bigint,
  integer,
  jsonb,
  pgTable,
  primaryKey,
  text,
  timestamp,
  uniqueIndex,
} from "drizzle-orm/pg-core";
import { ROLES } from "@/lib/role-names";
import type { Scope } from "@/lib/teams/roles";
import { authored, identity, moment, ownedByTeam, ownedByUser, SSO_PROVIDERS } from "./core";

/** Who a user is to a single sign-on provider. */
export const identities = pgTable(
  "identities",
  { provider: text({ enum: SSO_PROVIDERS }).notNull(), subject: text().notNull(), ...ownedByUser },
  (table) => [primaryKey({ columns: [table.provider, table.subject] })],
);

export const groupMappings = pgTable(
  "group_mappings",
  {
    ...identity,
    ...ownedByTeam,
    provider: text({ enum: SSO_PROVIDERS }).notNull(),
    /** In lower case. */
    name: text().notNull(),
    role: text({ enum: ROLES }).notNull(),
  },
  (table) => [uniqueIndex("group_mappings_name").on(table.teamId, table.provider, table.name)],
);

export const invitations = pgTable(
  "invitations",
  {
    ...identity,
    ...ownedByTeam,
    ...authored,
    email: text().notNull(),
    role: text({ enum: ROLES }).notNull(),
    codeHash: text().notNull().unique(),
    expiresAt: timestamp(moment).notNull(),
  },
  (table) => [uniqueIndex("invitations_email").on(table.teamId, table.email)],
);

export const tokens = pgTable("tokens", {
  ...identity,
  ...ownedByTeam,
  ...ownedByUser,
  name: text().notNull(),
  hash: text().notNull().unique(),
  scopes: jsonb().$type<Scope[]>().notNull(),
  expiresAt: timestamp(moment).notNull(),
  usedAt: timestamp(moment),
});

/** In the form that rate-limiter-flexible asks for. */
export const attempts = pgTable("attempts", {
  key: text().primaryKey(),
  points: integer().notNull(),
  expire: bigint({ mode: "number" }),
});

export const idempotencyKeys = pgTable(
  "idempotency_keys",
  {
    ...identity,
    ...ownedByTeam,
    ...ownedByUser,
    key: text().notNull(),
    fingerprint: text().notNull(),
    /** Null while the first request is at work. */
    response: text(),
  },
  (table) => [uniqueIndex("idempotency_keys_key").on(table.teamId, table.userId, table.key)],
);
