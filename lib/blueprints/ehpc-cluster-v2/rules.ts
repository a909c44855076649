import { sumBy } from "es-toolkit";
import type { Issue } from "@/lib/platform/issues";
import type { CheckContext } from "../blueprint";
import { checkFileSystem } from "../shared/file-system";
import {
  checkImageFits,
  checkSpotLimit,
  checkSystemDisk,
  diskRules,
  driverRules,
  monthRules,
  subscriptionWarning,
  termRules,
} from "../shared/machines";
import { checkNetwork, networkRules } from "../shared/network";
import { broken, notAbove } from "../shared/rules";
import { machinesOf, nodeRoles, requestOf } from "./machines";
import { imageOf } from "./program";
import { type Draft, SLURM_VERSION } from "./spec";

/** Those in the cluster's own vSwitch, at full scale. */
export function mostNodes(spec: Draft): number {
  const queues = spec.queues?.filter(({ vswitchIds }) => !vswitchIds);
  return sumBy(nodeRoles({ ...spec, queues }), ({ quantity = 0, most = 0 }) => Math.max(quantity, most));
}

export function rules(spec: Draft, running?: Draft): Issue[] {
  const { queues = [], sharedStorages = [], vpcSource, managerNode } = spec;
  return [
    ...networkRules(spec, mostNodes(spec)),
    ...machinesOf(spec).flatMap(([path, machine]) => [
      ...(machine.periodUnit === "Month"
        ? monthRules(`${path}.period`, machine.period ?? 1)
        : termRules(`${path}.period`, requestOf(machine, undefined).term)),
      ...subscriptionWarning(`${path}.instanceChargeType`, machine.instanceChargeType),
      ...(spec.imageId
        ? driverRules(`${path}.instanceType`, machine.instanceType, imageOf(machine, spec))
        : []),
      ...diskRules(`${path}.systemDisk.level`, machine.systemDisk),
    ]),
    ...queues.flatMap(({ queueName, minCount, maxCount, initialCount, computeNodes, vswitchIds }, index) =>
      broken(
        notAbove(`queues.${index}.minCount`, minCount, maxCount),
        // It counts only when the queue is made.
        !running?.queues?.some((one) => one.queueName === queueName && one.initialCount === initialCount) &&
          notAbove(`queues.${index}.initialCount`, initialCount, maxCount),
        notAbove(`queues.${index}.maxCount`, maxCount, spec.maxCount || undefined),
        !computeNodes && !spec.imported && { path: `queues.${index}.computeNodes`, code: "required" },
        vswitchIds && vpcSource === "new" && { path: `queues.${index}.vswitchIds`, code: "needsExistingVpc" },
      ),
    ),
    ...broken(
      spec.scheduler?.type !== "SLURM" &&
        spec.scheduler?.version === SLURM_VERSION && { path: "scheduler.version", code: "slurmVersion" },
      vpcSource === "new" &&
        sharedStorages.some(({ fileSystemId }) => fileSystemId) && {
          path: "sharedStorages",
          code: "needsExistingVpc",
        },
      managerNode &&
        requestOf(managerNode, undefined).spot && {
          path: "managerNode.spotStrategy",
          code: "spotManager",
          warning: true,
        },
    ),
  ];
}

export async function check(spec: Draft, context: CheckContext): Promise<Issue[]> {
  const { catalog } = context;
  const results = await Promise.all([
    checkNetwork(spec, mostNodes(spec), context),
    checkFileSystem(spec, catalog),
    ...machinesOf(spec).flatMap(([path, machine]) => [
      checkSpotLimit(
        `${path}.spotPriceLimit`,
        machine.spotPriceLimit,
        requestOf(machine, spec.zoneId),
        catalog,
      ),
      checkSystemDisk(`${path}.instanceType`, requestOf(machine, spec.zoneId), catalog),
      checkImageFits(
        path === "loginNode" ? "imageId" : `${path}.systemDisk.size`,
        machine.systemDisk.size,
        imageOf(machine, spec),
        catalog,
      ),
    ]),
  ]);
  return results.flat();
}
