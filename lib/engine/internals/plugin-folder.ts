import { existsSync } from "node:fs";
import { join } from "node:path";
import type { ProviderPackage } from "../program";

/** Asking the CLI would start it before every real run. */
export function hasPlugin({ pulumiHome }: { pulumiHome: string }, pkg: ProviderPackage): boolean {
  const folder = join(pulumiHome, "plugins", `resource-${pkg.name}-v${pkg.version}`);
  return existsSync(folder) && !existsSync(`${folder}.partial`);
}
