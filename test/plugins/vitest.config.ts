import { join } from "node:path";
import { defineConfig } from "vitest/config";

const root = join(import.meta.dirname, "../..");

export default defineConfig({
  root,
  resolve: { alias: { "@": root } },
  test: {
    include: ["test/plugins/*.plugins.ts"],
    globalSetup: "test/support/global-setup.ts",
    reporters: ["verbose"],
    // A whole check takes long, so the line that reports a failure at once says all of it.
    chaiConfig: { truncateThreshold: 0 },
    testTimeout: 3_600_000,
    hookTimeout: 300_000,
    fileParallelism: false,
    // The providers sleep for up to a minute after each call, so many lives fit on one core.
    maxConcurrency: 8,
  },
});
