import { defineConfig } from "@playwright/test";
import browserTests from "../../playwright.config";

export default defineConfig({
  testDir: ".",
  testMatch: "wizards.spec.ts",
  outputDir: "../../test-results",
  globalSetup: "../../e2e/support/global-setup.ts",
  timeout: 900_000,
  expect: { timeout: 300_000 },
  workers: 1,
  reporter: "list",
  use: browserTests.use,
});
