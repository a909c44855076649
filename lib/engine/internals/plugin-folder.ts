import { existsSync } from "node:fs";
import { join } from "node:path";
import type { ProviderPackage } from "../program";

/** This looks in the folder, because asking the CLI would cost a start of it before every run. */
export function hasPlugin({ pulumiHome }: { pulumiHome: string }, pkg: ProviderPackage): boolean {
  const folder = join(pulumiHome, "plugins", `resource-${pkg.name}-v${pkg.version}`);
  return existsSync(folder) && !existsSync(`${folder}.partial`);
}
