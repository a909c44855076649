import { install, run } from "./prepare.js";

install();
run("npx", "tsx", "bench/main.ts", ...process.argv.slice(2));
