import { install, run } from "./prepare.js";

install();
run("npx", "vitest", "run", "--project", "quick", ...process.argv.slice(2));
