import { defineConfig } from "drizzle-kit";

export default defineConfig({
  dialect: "postgresql",
  schema: "./lib/**/tables.ts",
  out: "./lib/platform/db/migrations",
  casing: "snake_case",
});
