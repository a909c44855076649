import { build, install, run } from "./prepare.js";

install();
build();
// Arguments pick among the lives, and then the wizards are left out.
if (process.argv.length === 2)
  run("npx", "playwright", "test", "--config", "test/plugins/playwright.config.ts");
run("npx", "vitest", "run", "--config", "test/plugins/vitest.config.ts", ...process.argv.slice(2));
