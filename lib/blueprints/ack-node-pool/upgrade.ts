import type { Issue } from "@/lib/platform/issues";
import type { Draft } from "./spec";

// An update fails halfway if the upgrade names another image or runtime than new nodes get.

const FIELDS = ["imageId", "runtimeName", "runtimeVersion"] as const;

type Targets = Pick<Draft, (typeof FIELDS)[number]>;
type Upgraded = Targets & Pick<Draft, "upgradePolicy">;

/** New nodes get the image and runtime that the upgrade names, or else the pool's own. */
export function upgradedInputs({ upgradePolicy, imageId, runtimeName, runtimeVersion }: Upgraded): Targets {
  return {
    imageId: upgradePolicy?.imageId ?? imageId,
    runtimeName: upgradePolicy?.runtime ?? runtimeName,
    runtimeVersion: upgradePolicy?.runtimeVersion ?? runtimeVersion,
  };
}

export function upgradeRules(spec: Upgraded): Issue[] {
  const upgraded = upgradedInputs(spec);
  return FIELDS.filter((path) => spec[path] !== undefined && spec[path] !== upgraded[path]).map((path) => ({
    path,
    code: "upgradeDiffers",
    params: { value: String(upgraded[path]) },
  }));
}
