import { build, install, run } from "./prepare.js";

install();
build();
run("npx", "tsx", "bench/main.ts", ...process.argv.slice(2));
