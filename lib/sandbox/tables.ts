import { pgTable, text } from "drizzle-orm/pg-core";

/** Holds the Sandbox's data when several machines share it. */
export const sandboxTenants = pgTable("sandbox_tenants", {
  id: text().primaryKey(),
  content: text().notNull(),
});
