import { build, install } from "./prepare.js";

install();
build();
process.argv.splice(2, 0, "serve");
await import("../dist/cli.js");
