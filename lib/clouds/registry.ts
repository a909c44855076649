import type { Program } from "@/lib/engine/program";
import { found } from "@/lib/platform/errors";
import { isKeyOf, type JsonObject } from "@/lib/platform/json";
import { alibaba } from "./alibaba/profile";
import { spot } from "./spot/profile";
import { volcengine } from "./volcengine/profile";

// A cloud's id is stored data. It also names the cloud's folder, here and in the Sandbox.
export const CLOUD_PROFILES = { alibaba, spot, volcengine };

export type CloudId = keyof typeof CLOUD_PROFILES;
export const CLOUD_IDS = Object.keys(CLOUD_PROFILES).filter((id) => isKeyOf(CLOUD_PROFILES, id));
/** The cloud that forms preselect. */
export const DEFAULT_CLOUD = found(CLOUD_IDS[0]);
export const PROVIDER_PACKAGES = CLOUD_IDS.map((id) => CLOUD_PROFILES[id].package);

export function providerOf(cloud: CloudId, details: JsonObject, region: string): Program["provider"] {
  const profile = CLOUD_PROFILES[cloud];
  return { package: profile.package, inputs: profile.providerInputs(details, region) };
}

/** Loads the same part of every cloud. */
export async function ofEveryCloud<Part>(
  load: (id: CloudId) => Promise<Part>,
): Promise<(id: CloudId) => Part> {
  const parts = await Promise.all(CLOUD_IDS.map(load));
  return (id) => found(parts[CLOUD_IDS.indexOf(id)]);
}
