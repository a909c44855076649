import { pgTable, text } from "drizzle-orm/pg-core";

/** The Sandbox's cloud, where several machines share it. */
export const sandboxTenants = pgTable("sandbox_tenants", {
  id: text().primaryKey(),
  content: text().notNull(),
});
