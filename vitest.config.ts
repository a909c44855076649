import { defineConfig } from "vitest/config";

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  oxc: { jsx: { runtime: "automatic" } },
  test: {
    include: ["{lib,test,i18n,components}/**/*.test.ts"],
    globalSetup: "test/support/global-setup.ts",
    testTimeout: 400_000,
    hookTimeout: 120_000,

    maxWorkers: 3,
    maxConcurrency: 2,
  },
});
