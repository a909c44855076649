import { spawn } from "node:child_process";
import { once } from "node:events";
import { build, install, root, run } from "./prepare.js";

install();
build();
// Each of these keeps one core busy.
const checks = ["lint", "typecheck"].map((name) =>
  once(spawn("npm", ["run", name], { cwd: root, stdio: "inherit" }), "exit"),
);
if ((await Promise.all(checks)).some(([status]) => status !== 0)) process.exit(1);
run("npx", "vitest", "run");
run("npx", "playwright", "test");
