import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

// The bundles in dist/ are one folder below the root, and this file is two.
const here = dirname(fileURLToPath(import.meta.url));
export const PACKAGE_ROOT = join(here, basename(here) === "dist" ? ".." : "../..");
export const MIGRATIONS_DIR = join(PACKAGE_ROOT, "lib/platform/db/migrations");
export const FILE_READER = join(PACKAGE_ROOT, "dist/file-reader.js");
export const DATABASE_THREAD = join(PACKAGE_ROOT, "dist/database-thread.js");
export const ENGINE_CHILD = join(PACKAGE_ROOT, "dist/engine-child.cjs");
export const COMMAND_LINE = join(PACKAGE_ROOT, "dist/cli.js");
