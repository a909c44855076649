import { spawn } from "node:child_process";
import { once } from "node:events";
import { build, install, root, run } from "./prepare.js";

install();
const { lacksBrowser, skippedTests } = await import("../test/support/needs.js");
const skipped = await skippedTests();
const tellSkipped = () =>
  console.log(`\nSkipped on this machine:\n${skipped.map((line) => `- ${line}\n`).join("")}`);
if (skipped.length > 0) {
  tellSkipped();
  process.on("exit", tellSkipped);
}
build();
// Each of these keeps one core busy.
const checks = ["lint", "typecheck"].map((name) =>
  once(spawn("npm", ["run", name], { cwd: root, stdio: "inherit" }), "exit"),
);
if ((await Promise.all(checks)).some(([status]) => status !== 0)) process.exit(1);
run("npx", "vitest", "run");
if (!(await lacksBrowser())) run("npx", "playwright", "test");
