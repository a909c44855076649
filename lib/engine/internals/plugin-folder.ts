import { existsSync } from "node:fs";
import { join } from "node:path";
import { type PackageName, PACKAGES } from "@/lib/providers/packages";

/** Asking the CLI would start it before every real run. */
export function hasPlugin({ pulumiHome }: { pulumiHome: string }, name: PackageName): boolean {
  const folder = join(pulumiHome, "plugins", `resource-${name}-v${PACKAGES[name].version}`);
  return existsSync(folder) && !existsSync(`${folder}.partial`);
}
