import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { CLOUD_PROFILES } from "@/lib/clouds/registry";
import { archiveOf } from "@/lib/engine/plugins";

/** Every download would end at the stand-in, so the plugins must be at hand. */
export function pluginFolder() {
  const folder = process.env.SLIPWAY_PLUGIN_SOURCE;
  const missing = Object.values(CLOUD_PROFILES)
    .map((profile) => archiveOf(profile.package))
    .filter((archive) => !folder || !existsSync(resolve(folder, archive)));
  if (missing.length > 0)
    throw new Error(`Set SLIPWAY_PLUGIN_SOURCE to a folder that has ${missing.join(", ")}.`);
  return resolve(folder);
}
