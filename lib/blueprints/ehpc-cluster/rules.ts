import { compact } from "es-toolkit";
import type { Catalog } from "@/lib/clouds/types";
import type { Issue } from "@/lib/platform/issues";
import type { CheckContext } from "../blueprint";
import { checkFileSystem } from "../shared/file-system";
import {
  checkImageFits,
  checkSpotLimit,
  checkSystemDisk,
  diskRules,
  driverRules,
  subscriptionWarning,
  termRules,
} from "../shared/machines";
import { checkNetwork, networkRules } from "../shared/network";
import { nodeCount, nodeRoles, termOf } from "./price";
import type { Draft } from "./spec";

export function rules(spec: Draft): Issue[] {
  const { imageOwnerAlias: owner, managerCount } = spec;
  const managers = spec.deployMode === "Standard" || spec.haEnable ? 2 : 1;
  return compact([
    ...networkRules(spec, nodeCount(spec)),
    ...termRules("period", termOf(spec)),
    ...subscriptionWarning("ecsChargeType", spec.ecsChargeType),
    ...driverRules("computeInstanceType", spec.computeInstanceType, spec.imageId),
    ...diskRules("systemDiskLevel", { level: spec.systemDiskLevel, size: spec.systemDiskSize }),
    spec.additionalVolumes &&
      spec.vpcSource === "new" && { path: "additionalVolumes", code: "needsExistingVpc" },
    owner && owner !== "system" && !spec.imageId && { path: "imageId", code: "required" },
    // The provider's documentation describes the modes but states no rule, so this only warns.
    spec.deployMode &&
      managerCount &&
      managerCount !== managers && {
        path: "managerCount",
        code: "managerCount",
        params: { count: managers },
        warning: true,
      },
  ]);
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

export async function check(spec: Draft, context: CheckContext): Promise<Issue[]> {
  const { catalog } = context;
  const { imageOwnerAlias: owner, systemDiskSize: size } = spec;
  const roles = nodeRoles(spec);
  const compute = roles.find(({ label }) => label === "compute")?.machine;
  const results = await Promise.all([
    checkNetwork(spec, nodeCount(spec), context),
    checkFileSystem(spec, catalog),
    checkSoftware(spec, catalog),
    owner && size ? checkImageFits("systemDiskSize", size, spec.imageId, catalog, { owner }) : [],
    checkSpotLimit("computeSpotPriceLimit", spec.computeSpotPriceLimit, compute, catalog),
    ...roles.map(({ machine }) => checkSystemDisk("systemDiskType", machine, catalog)),
  ]);
  return results.flat();
}
