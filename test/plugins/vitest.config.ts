import { join } from "node:path";
import { defineConfig } from "vitest/config";

const root = join(import.meta.dirname, "../..");

export default defineConfig({
  root,
  resolve: { alias: { "@": root } },
  test: { include: ["test/plugins/*.plugins.ts"], testTimeout: 300_000 },
});
