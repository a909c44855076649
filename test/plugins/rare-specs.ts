import type { BlueprintId } from "@/lib/blueprints/registry";

const POOL_TYPES = ["ecs.g7.xlarge", "ecs.g8i.xlarge"];
const ownSwitches = () => ({
  ownVswitches: true,
  newVswitches: [{ zoneId: "cn-hangzhou-j", cidrBlock: "172.16.200.0/24" }],
});
const bareMetal = { instanceType: "ecs.ebmg3i.48xlarge" };

/**
 * The wizard refuses every edit of these by themselves:
 * a vSwitch moves only with a new range, a pool's VPC is its cluster's, and a login stays.
 */
export const NEVER_ALONE: Partial<Record<BlueprintId, string[]>> = {
  "ack-cluster": ["newVswitches.zoneId"],
  "ack-node-pool": ["newVswitches.zoneId", "vpcId"],
  "elastigroup-azure": ["loginMethod"],
};

/** For the fields that a random spec seldom lets anyone edit, the values that do. */
export const NEEDED_TO_EDIT: Partial<Record<BlueprintId, Record<string, (presets) => object>>> = {
  "ack-cluster": {
    password: () => ({ kind: "dedicated", loginMethod: "password" }),
    vpcSource: () => ({ vpcSource: "existing", vswitchSource: "new" }),
    version: () => ({ version: "1.33.3-aliyun.1" }),
    masterDiskCategory: () => ({ kind: "dedicated", masterDiskPerformanceLevel: undefined }),
  },
  "ack-node-pool": {
    "newVswitches.cidrBlock": ownSwitches,
    "spotPriceLimits.instanceType": () => ({
      instanceChargeType: "PostPaid",
      instanceTypes: POOL_TYPES,
      spotStrategy: "SpotWithPriceLimit",
      spotPriceLimits: POOL_TYPES.map((instanceType, index) => ({
        instanceType,
        priceLimit: `${index + 2}`,
      })),
    }),
  },
  "ehpc-cluster-v2": { gpuImageId: ({ gpu }) => ({ queues: gpu.queues }) },
  "elastigroup-azure": {
    "network.networkInterfaces.isPrimary": () => ({
      network: {
        virtualNetworkName: "lab",
        resourceGroupName: "lab",
        networkInterfaces: [
          { subnetName: "front", isPrimary: true, assignPublicIp: false },
          { subnetName: "back", isPrimary: false, assignPublicIp: false },
        ],
      },
    }),
  },
  "volcengine-ecs": {
    "cpuOptions.threadsPerCore": () => bareMetal,
    "cpuOptions.numaPerSocket": () => bareMetal,
  },
};
