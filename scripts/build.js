import { bundleServer } from "./bundle-server.js";
import { run } from "./prepare.js";

await bundleServer();
run("npx", "next", "build");
