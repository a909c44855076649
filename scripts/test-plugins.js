import { build, install, run } from "./prepare.js";

install();
build();
run("npx", "vitest", "run", "--config", "test/plugins/vitest.config.ts", ...process.argv.slice(2));
