import { defineConfig } from "@playwright/test";
import { chromiumPath } from "./test/support/needs.js";

export default defineConfig({
  testDir: "e2e",
  globalSetup: "./e2e/support/global-setup.ts",
  timeout: 240_000,
  expect: { timeout: 40_000 },
  workers: 2,
  fullyParallel: true,
  forbidOnly: true,
  reporter: "list",
  // Left to itself, the longest test would start last and finish alone.
  projects: [
    { name: "longest", testMatch: "monitoring.spec.ts" },
    { name: "others", testIgnore: "monitoring.spec.ts" },
  ],
  use: {
    viewport: { width: 1280, height: 860 },
    actionTimeout: 40_000,
    screenshot: "only-on-failure",
    // With no graphics card, a spinner keeps a processor busy.
    contextOptions: { reducedMotion: "reduce" },
    launchOptions: { executablePath: chromiumPath },
  },
});
