import { compact } from "es-toolkit";
import type { Catalog } from "@/lib/clouds/types";
import type { Issue } from "@/lib/platform/issues";
import type { CheckContext } from "../blueprint";
import { checkSpotLimit, checkSystemDisk, diskRules } from "../shared/machines";
import { checkOwnRanges } from "../shared/own-switches";
import { among, notAbove } from "../shared/rules";
import { findOption } from "../shared/sources";
import { machineOf } from "./price";
import type { Draft } from "./spec";
import { upgradeRules } from "./upgrade";

export function rules(spec: Draft): Issue[] {
  const { instanceTypes, spotPriceLimits, scalingConfig, kubeletConfiguration: kubelet } = spec;
  const limited = spotPriceLimits?.map(({ instanceType }) => instanceType);
  const unlimited = limited && instanceTypes?.find((type) => !limited.includes(type));
  const mixesOnDemand =
    spec.onDemandBaseCapacity || spec.onDemandPercentageAboveBaseCapacity || spec.compensateWithOnDemand;
  return compact([
    ...diskRules("systemDiskPerformanceLevel", {
      level: spec.systemDiskPerformanceLevel,
      size: spec.systemDiskSize,
    }),
    ...(spec.dataDisks ?? []).flatMap(({ performanceLevel: level, size }, index) =>
      diskRules(`dataDisks.${index}.performanceLevel`, { level, size }),
    ),
    ...upgradeRules(spec),
    !instanceTypes &&
      !spec.instancePatterns &&
      spec.type !== "lingjun" && { path: "instanceTypes", code: "required" },
    spec.sizing === "fixed" &&
      spec.desiredSize === undefined &&
      !spec.imported && { path: "desiredSize", code: "required" },
    notAbove("scalingConfig.minSize", scalingConfig?.minSize, scalingConfig?.maxSize),
    notAbove(
      "kubeletConfiguration.imageGcLowThresholdPercent",
      kubelet?.imageGcLowThresholdPercent,
      kubelet?.imageGcHighThresholdPercent,
    ),
    unlimited && { path: "spotPriceLimits", code: "noLimitFor", params: { value: unlimited } },
    among("spotPriceLimits", limited, instanceTypes),
    spec.imageType === "ContainerOS" &&
      (spec.loginMethod === "password" || spec.loginMethod === "kms") &&
      !spec.imported && { path: "loginMethod", code: "keyPairOnly" },
    spec.imageType === "Custom" && !spec.imageId && { path: "imageId", code: "required" },
    spec.securityHardeningOs && spec.socEnabled && { path: "socEnabled", code: "oneHardening" },
    spec.privatePoolOptions &&
      spec.resourcePoolOptions &&
      !spec.imported && { path: "resourcePoolOptions", code: "onePrivatePoolSetting" },
    spec.internetChargeType &&
      scalingConfig?.isBondEip !== undefined && { path: "internetChargeType", code: "onePublicAddress" },
    spec.instanceChargeType === "PrePaid" &&
      scalingConfig && { path: "instanceChargeType", code: "noSubscriptionAutoscaling" },
    spec.instanceChargeType === "PrePaid" && {
      path: "instanceChargeType",
      code: "subscriptionOutlivesPool",
      warning: true,
      atDeletion: true,
    },
    mixesOnDemand &&
      spec.multiAzPolicy !== "COST_OPTIMIZED" && {
        path: "multiAzPolicy",
        code: "needsCostOptimized",
        warning: true,
      },
    spec.formatDisk && { path: "formatDisk", code: "erasesDisk", warning: true },
  ]);
}

/** A node reaches only the mount targets and vSwitches of its cluster's VPC. */
async function checkSameVpc({ clusterId, vpcId, sharedStorage }: Draft, catalog: Catalog): Promise<Issue[]> {
  if (!clusterId || !(vpcId || sharedStorage)) return [];
  const vpc = (await findOption(catalog, "ackClusters", clusterId))?.facts?.vpcId;
  if (!vpc) return [];
  const { fileSystemId = "", mountTargetDomain } = sharedStorage ?? {};
  const target = await findOption(catalog, "mountTargets", mountTargetDomain, { fileSystemId });
  const outside = (path: string): Issue => ({ path, code: "otherVpc", params: { vpc: String(vpc) } });
  return compact([
    vpcId && vpcId !== vpc && outside("vpcId"),
    target && target.detail !== vpc && outside("sharedStorage.mountTargetDomain"),
  ]);
}

export async function check(spec: Draft, context: CheckContext): Promise<Issue[]> {
  const { catalog } = context;
  const { instanceTypes = [], spotPriceLimits = [] } = spec;
  const results = await Promise.all([
    checkSameVpc(spec, catalog),
    checkOwnRanges(
      spec.vpcId,
      (spec.newVswitches ?? []).map(({ cidrBlock }, index) => [`newVswitches.${index}.cidrBlock`, cidrBlock]),
      context,
    ),
    // With a list of disk types, the cloud picks one that fits.
    ...(spec.systemDiskCategories ? [] : instanceTypes).map(async (type, index) =>
      checkSystemDisk(`instanceTypes.${index}`, await machineOf(spec, type, catalog), catalog),
    ),
    ...spotPriceLimits.map(async ({ instanceType, priceLimit }, index) =>
      checkSpotLimit(
        `spotPriceLimits.${index}.priceLimit`,
        priceLimit,
        await machineOf(spec, instanceType, catalog),
        catalog,
      ),
    ),
  ]);
  return results.flat();
}
