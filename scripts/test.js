import { build, install, run } from "./prepare.js";

install();
build();
run("npm", "run", "lint");
run("npm", "run", "typecheck");
run("npx", "vitest", "run");
run("npx", "playwright", "test");
