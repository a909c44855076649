import { unset } from "es-toolkit/compat";
import { type JsonObject, listOrEmpty } from "@/lib/platform/json";
import { withShare } from "../shared/elastigroup";

/** Version 2 had a size for each disk, which the provider never sends. */
function dropDiskSizes(stored: JsonObject): JsonObject {
  const spec = structuredClone(stored);
  for (const disk of listOrEmpty(spec.disks)) unset(disk, "initializeParams.diskSizeGb");
  return spec;
}

export const migrations = [
  (spec: JsonObject) => withShare(spec, "preemptiblePercentage", 100),
  dropDiskSizes,
];
