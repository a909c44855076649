import { join } from "node:path";
import { fileURLToPath } from "node:url";

// This file and the bundles in dist/ are both one folder below the root.
export const PACKAGE_ROOT = fileURLToPath(new URL("..", import.meta.url));
export const MIGRATIONS_DIR = join(PACKAGE_ROOT, "lib/db/migrations");
export const ENGINE_CHILD = join(PACKAGE_ROOT, "dist/engine-child.cjs");
