import { sumBy } from "es-toolkit";
import type { Catalog } from "@/lib/clouds/types";
import type { Issue } from "@/lib/platform/issues";
import type { CheckContext } from "../blueprint";
import { checkFileSystem } from "../shared/file-system";
import {
  checkSpotLimit,
  checkSystemDisk,
  diskRules,
  driverRules,
  subscriptionWarning,
  termRules,
} from "../shared/machines";
import { checkNetwork, networkRules } from "../shared/network";
import { broken } from "../shared/rules";
import { nodeRoles, termOf } from "./price";
import type { Draft } from "./spec";

function nodeCount(spec: Draft): number {
  return sumBy(nodeRoles(spec), ({ quantity }) => quantity ?? 0);
}

export function rules(spec: Draft): Issue[] {
  const issues = [
    ...networkRules(spec, nodeCount(spec)),
    ...termRules("period", termOf(spec)),
    ...subscriptionWarning("ecsChargeType", spec.ecsChargeType),
    ...driverRules("computeInstanceType", spec.computeInstanceType, spec.imageId),
    ...diskRules("systemDiskLevel", { level: spec.systemDiskLevel, size: spec.systemDiskSize }),
    ...broken(
      spec.additionalVolumes &&
        spec.vpcSource === "new" && { path: "additionalVolumes", code: "needsExistingVpc" },
    ),
  ];
  if (spec.imageOwnerAlias && spec.imageOwnerAlias !== "system" && !spec.imageId) {
    issues.push({ path: "imageId", code: "required" });
  }
  // The provider's documentation describes the modes but states no rule, so this only warns.
  const managers = spec.deployMode === "Standard" || spec.haEnable ? 2 : 1;
  if (spec.deployMode && spec.managerCount && spec.managerCount !== managers) {
    issues.push({ path: "managerCount", code: "managerCount", params: { count: managers }, warning: true });
  }
  return issues;
}

async function checkSoftware(
  { osTag, schedulerType, accountType }: Draft,
  catalog: Catalog,
): Promise<Issue[]> {
  if (!osTag || !schedulerType || !accountType) return [];
  const offered = (await catalog.list({ list: "ehpcStacks", params: { osTag } })).map(({ value }) => value);
  if (offered.length === 0 || offered.includes(`${schedulerType}/${accountType}`)) return [];
  return [
    { path: "schedulerType", code: "softwareNotOffered", params: { osTag, values: offered.join(", ") } },
  ];
}

async function checkImage(
  { imageId, imageOwnerAlias: owner, systemDiskSize }: Draft,
  catalog: Catalog,
): Promise<Issue[]> {
  if (!imageId || !owner || !systemDiskSize) return [];
  const image = (await catalog.list({ list: "images", params: { owner } })).find(
    ({ value }) => value === imageId,
  );
  const limit = Number(image?.facts?.size ?? 0);
  return systemDiskSize < limit
    ? [{ path: "systemDiskSize", code: "diskSmallerThanImage", params: { limit } }]
    : [];
}

export async function check(spec: Draft, context: CheckContext): Promise<Issue[]> {
  const { catalog } = context;
  const roles = nodeRoles(spec);
  const compute = roles.find(({ label }) => label === "compute")?.machine;
  const results = await Promise.all([
    checkNetwork(spec, nodeCount(spec), context),
    checkFileSystem(spec, catalog),
    checkSoftware(spec, catalog),
    checkImage(spec, catalog),
    checkSpotLimit("computeSpotPriceLimit", spec.computeSpotPriceLimit, compute, catalog),
    ...roles.map(({ machine }) => checkSystemDisk("systemDiskType", machine, catalog)),
  ]);
  return results.flat();
}
