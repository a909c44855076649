import * as z from "zod";
import { billingOf } from "@/lib/clouds/billing";
import { type JsonObject, listOrEmpty, objectsIn } from "@/lib/platform/json";
import {
  amount,
  choice,
  cidr,
  decimal,
  group,
  integer,
  list,
  picker,
  script,
  secret,
  toggle,
  token,
} from "@/lib/spec/controls";
import {
  type Change,
  is,
  newNodes,
  not,
  rare,
  rareReplace,
  rareUpdate,
  type Scope,
  sticky,
  unlessImported,
  update,
  when,
} from "@/lib/spec/field";
import { asBase64, asText, map } from "@/lib/spec/wire";
import type { DraftOf } from "../define";
import { directory } from "../shared/file-system";
import { alibabaTags } from "../shared/alibaba-tags";
import { keyPair, rootPassword } from "../shared/login";
import { SPOT_STRATEGIES } from "../shared/machines";
import { reusesOldRange } from "../shared/own-switches";
import { from } from "../shared/sources";
import { disks } from "./disks";
import { containerdConfig, kubeletConfiguration } from "./kubelet";

// Limits and changes follow the provider's resource_alicloud_cs_kubernetes_node_pool.go.

const MONTHS = [1, 2, 3, 6, 12] as const;
const NETWORK_BILLING = ["PayByTraffic", "PayByBandwidth"] as const;
const IMAGE_TYPES = [
  "AliyunLinux3ContainerOptimized",
  "AliyunLinux4ContainerOptimized",
  "AliyunLinux4ContainerOptimizedArm64",
  "AliyunLinux4",
  "AliyunLinux4Arm64",
  "AliyunLinux4Security",
  "AliyunLinux3",
  "AliyunLinux3Arm64",
  "AliyunLinux",
  "AliyunLinuxUEFI",
  "AliyunLinuxSecurity",
  "ContainerOS",
  "Ubuntu",
  "CentOS",
  "Windows",
  "WindowsCore",
  "Custom",
] as const;

/** Gives the parameters that narrow the catalog's instance types to the pool's zones. */
export function zoneParamsOf({ vswitchIds, newVswitches }: JsonObject): Record<string, string> | undefined {
  const zoneIds = objectsIn(newVswitches).map(({ zoneId }) => zoneId);
  if (newVswitches) return { zoneIds: zoneIds.join() };
  return vswitchIds ? { vswitchIds: listOrEmpty(vswitchIds).join() } : undefined;
}

const inCluster = (name: string): z.ZodString =>
  picker(from(name, ({ spec }) => ({ clusterId: spec.clusterId })));
const instanceType = picker(
  from("instanceTypes", ({ spec }) => ({
    ...(zoneParamsOf(spec) ?? { vswitchIds: undefined }),
    billing: billingOf(spec.instanceChargeType, spec.spotStrategy),
  })),
  { table: true },
);

const basics = {
  clusterId: picker(from("ackClusters"), { change: "replace", givesAccess: true }),
  loginMethod: choice(["keyPair", "password", "kms", "none"], {
    ...newNodes,
    initial: "keyPair",
    cards: true,
    forbids: (before, after) =>
      before === "keyPair" ? { code: "keyStays" } : after === "none" && { code: "cannotClear" },
  }),
  keyName: keyPair(newNodes),
  password: when(is("loginMethod", "password"), rootPassword(newNodes)),
  kmsEncryptedPassword: when(is("loginMethod", "kms"), unlessImported(secret({ ...newNodes, max: 4096 }))),
  kmsEncryptionContext: when(is("loginMethod", "kms"), map(newNodes).optional()),
  nodePoolName: token({ ...rare, max: 63, unique: true }).optional(),
  type: sticky(choice(["ess", "edge", "lingjun"], rareReplace).optional()),
  efloNodeGroup: when(
    is("type", "lingjun"),
    group({ clusterId: token(), groupId: token() }, { ...rare, change: "ignored", unread: true }).optional(),
  ),
  autoMode: sticky(group({ enabled: toggle({ initial: true }) }, rareReplace).optional()),
  resourceGroupId: sticky(token({ ...rare, placeholder: "rg-…" }).optional()),
  tags: alibabaTags({ ...rare, ...newNodes }).optional(),
};

const subscription = is("instanceChargeType", "PrePaid");
const spot = is("spotStrategy", "SpotAsPriceGo", "SpotWithPriceLimit");
const attached = is("sizing", "attached");
const ownSwitches = is("ownVswitches", true);
const hasEip = is("isBondEip", true);

const instancePattern = group({
  instanceFamilyLevel: token({
    initial: "EnterpriseLevel",
    suggestions: ["EntryLevel", "EnterpriseLevel", "CreditEntryLevel"],
  }),
  minCpuCores: integer({ min: 1 }).optional(),
  maxCpuCores: integer({ min: 1 }).optional(),
  minMemorySize: decimal({ min: 0.5, unit: "GiB" }).optional(),
  maxMemorySize: decimal({ min: 0.5, unit: "GiB" }).optional(),
  cores: integer({ ...rare, min: 1 }).optional(),
  memory: decimal({ ...rare, min: 0.5, unit: "GiB" }).optional(),
  cpuArchitectures: list(choice(["X86", "ARM"]), { ...rare, distinct: true }).optional(),
  instanceCategories: list(token(), rare).optional(),
  instanceTypeFamilies: list(token({ placeholder: "ecs.g8i" }), rare).optional(),
  excludedInstanceTypes: list(token(), rare).optional(),
});

const nodes = {
  sizing: choice(["fixed", "autoscaling", "attached"], {
    ...update,
    initial: "fixed",
    cards: true,
    // The provider takes no autoscaler setting beside attached nodes, not even the one that turns it off.
    forbids: (before, after) =>
      before === "autoscaling" && after === "attached" && { code: "fixedSizeFirst" },
  }),
  desiredSize: when(is("sizing", "fixed"), asText(integer({ ...update, max: 2000, initial: 2 })).optional()),
  scalingConfig: when(
    is("sizing", "autoscaling"),
    group(
      {
        minSize: integer({ max: 1000, initial: 0 }),
        maxSize: integer({ max: 2000, initial: 10 }),
        type: choice(["cpu", "gpu", "gpushare", "spot"], {
          ...rare,
          initial: "cpu",
          change: "fixed",
        }).optional(),
        isBondEip: toggle(rare).optional(),
        eipInternetChargeType: sticky(when(hasEip, choice(NETWORK_BILLING, rare).optional())),
        eipBandwidth: sticky(when(hasEip, integer({ ...rare, min: 1, max: 500, unit: "Mbit/s" }).optional())),
      },
      update,
    ),
  ),
  scalingPolicy: sticky(when(not(attached), choice(["release", "recycle"], rareUpdate).optional())),
  instances: when(
    attached,
    list(token({ placeholder: "i-…", givesAccess: true }), { ...update, distinct: true, unique: true }),
  ),
  formatDisk: sticky(when(attached, toggle().optional())),
  ownVswitches: toggle({ change: "replace" }).optional(),
  vpcId: when(ownSwitches, picker(from("vpcs"), { ...rareReplace, suggested: true })),
  newVswitches: when(
    ownSwitches,
    list(group({ zoneId: picker(from("zones")), cidrBlock: cidr({ prefix: [16, 29] }) }), {
      max: 8,
      distinct: "zoneId",
      suggested: true,
      change: "replace",
      forbids: reusesOldRange,
    }),
  ),
  vswitchIds: when(
    not(ownSwitches),
    list(inCluster("vswitches"), { max: 8, distinct: true, suggested: true }),
  ),
  instanceChargeType: choice(["PostPaid", "PrePaid"], { initial: "PostPaid" }),
  period: when(subscription, choice(MONTHS, { initial: 1 })),
  autoRenew: when(subscription, toggle().optional()),
  autoRenewPeriod: when(is("autoRenew", true), choice(MONTHS, { initial: 1 })),
  spotStrategy: sticky(when(not(subscription), choice(SPOT_STRATEGIES, { initial: "NoSpot" }).optional())),
  instanceTypes: list(instanceType, { max: 10, distinct: true, usual: true }).optional(),
  spotPriceLimits: when(
    is("spotStrategy", "SpotWithPriceLimit"),
    list(group({ instanceType, priceLimit: amount() }), { max: 10, distinct: "instanceType" }),
  ),
  instancePatterns: list(instancePattern, { ...rare, max: 10 }).optional(),
};

const supply = {
  multiAzPolicy: choice(["PRIORITY", "BALANCE", "COST_OPTIMIZED"], { initial: "BALANCE", cards: true }),
  onDemandBaseCapacity: sticky(asText(integer({ max: 1000 })).optional()),
  onDemandPercentageAboveBaseCapacity: sticky(asText(integer({ max: 100, unit: "%" })).optional()),
  spotInstancePools: sticky(when(spot, integer({ min: 1, max: 10 }).optional())),
  compensateWithOnDemand: toggle().optional(),
  spotInstanceRemedy: when(spot, toggle().optional()),
  privatePoolOptions: sticky(
    group(
      {
        privatePoolOptionsMatchCriteria: choice(["Open", "Target", "None"], { initial: "Open" }),
        privatePoolOptionsId: when(is("privatePoolOptionsMatchCriteria", "Target"), token()),
      },
      rare,
    ).optional(),
  ),
  resourcePoolOptions: group(
    {
      strategy: choice(["PrivatePoolFirst", "PrivatePoolOnly", "None"], { initial: "PrivatePoolFirst" }),
      privatePoolIds: list(token(), { max: 20 }).optional(),
    },
    rare,
  ).optional(),
  deploymentSetId: token(rareReplace).optional(),
};

const label = {
  key: token({ max: 317, rules: [[/^([a-z\d.-]+\/)?[A-Za-z\d]([\w.-]*[A-Za-z\d])?$/, "labelKey"]] }),
  value: token({ max: 63, rules: [[/^[A-Za-z\d]([\w.-]*[A-Za-z\d])?$/, "labelKey"]] }).optional(),
};

const onNodes = ({ spec }: Scope): Change => (spec.updateNodes ? "update" : "newNodes");

const kubernetes = {
  labels: list(group(label), { distinct: "key", change: onNodes }).optional(),
  taints: list(
    group({
      ...label,
      effect: choice(["NoSchedule", "PreferNoSchedule", "NoExecute"], { initial: "NoSchedule" }),
    }),
    { change: onNodes },
  ).optional(),
  updateNodes: toggle({ initial: true }).optional(),
  unschedulable: toggle(newNodes).optional(),
  nodeNameMode: sticky(
    token({
      ...rareReplace,
      placeholder: "customized,node-,ip,",
      suggestions: ["nodeip", "hostname"],
    }).optional(),
  ),
  cpuPolicy: sticky(choice(["none", "static"], { ...rare, ...newNodes }).optional()),
  runtimeName: sticky(
    token({ ...rare, ...newNodes, suggestions: ["containerd", "Sandboxed-Container.runv"] }).optional(),
  ),
  runtimeVersion: sticky(token({ ...rare, ...newNodes }).optional()),
  containerdConfig: containerdConfig.optional(),
  kubeletConfiguration: sticky(kubeletConfiguration.optional()),
};

const system = {
  imageType: sticky(choice(IMAGE_TYPES, { initial: "AliyunLinux3ContainerOptimized" }).optional()),
  imageId: sticky(picker(from("images"), { open: true }).optional()),
  userData: asBase64(script()).optional(),
  preUserData: asBase64(script(rare)).optional(),
  sharedStorage: group({
    fileSystemId: picker(from("fileSystems"), { givesAccess: true }),
    mountTargetDomain: picker(
      from("mountTargets", ({ siblings }) => ({ fileSystemId: siblings.fileSystemId })),
    ),
    directory: directory({ initial: "/shared" }),
  }).optional(),
  securityGroupIds: sticky(
    list(inCluster("securityGroups"), { ...rareReplace, max: 5, distinct: true, unordered: true }).optional(),
  ),
  internetMaxBandwidthOut: integer({ ...rare, min: 1, max: 100, unit: "Mbit/s" }).optional(),
  internetChargeType: sticky(choice(NETWORK_BILLING, rare).optional()),
  ramRoleName: sticky(token(rareReplace).optional()),
  loginAsNonRoot: toggle(rareReplace).optional(),
  securityHardeningOs: toggle(rareReplace).optional(),
  socEnabled: toggle(rareReplace).optional(),
  teeConfig: sticky(group({ teeEnable: toggle({ initial: true }) }, rareReplace).optional()),
  instanceMetadataOptions: sticky(
    group({ httpTokens: choice(["required", "optional"], { initial: "required" }) }, rareReplace).optional(),
  ),
  installCloudMonitor: toggle({ ...rare, initial: true, onIfUnset: true }).optional(),
  rdsInstances: list(token(), { ...rareUpdate, distinct: true }).optional(),
};

const restartNode = toggle().optional();

const upkeep = {
  management: sticky(
    group({
      enable: toggle({ initial: true }),
      autoRepair: toggle({ initial: true }).optional(),
      autoRepairPolicy: when(is("autoRepair", true), group({ restartNode }, rare).optional()),
      autoUpgrade: toggle().optional(),
      autoUpgradePolicy: when(
        is("autoUpgrade", true),
        group({ autoUpgradeKubelet: toggle({ initial: true }) }, rare).optional(),
      ),
      autoVulFix: toggle().optional(),
      autoVulFixPolicy: when(
        is("autoVulFix", true),
        group(
          {
            vulLevel: token({
              initial: "asap",
              suggestions: ["asap", "asap,later", "asap,later,nntf"],
            }).optional(),
            restartNode,
          },
          rare,
        ).optional(),
      ),
      maxUnavailable: integer({ min: 1, max: 1000 }).optional(),
    }).optional(),
  ),
  rollingPolicy: group({
    maxParallelism: integer({ min: 1, max: 1000 }).optional(),
    pausePolicy: choice(["NotPause", "FirstBatch", "EveryBatch"]).optional(),
    batchInterval: when(is("pausePolicy", "NotPause"), asText(integer({ max: 120, unit: "min" })).optional()),
    nodeNames: list(token(), rare).optional(),
  }).optional(),
  upgradePolicy: group(
    {
      kubernetesVersion: token().optional(),
      imageId: picker(from("images"), { open: true }).optional(),
      runtime: token().optional(),
      runtimeVersion: token().optional(),
      useReplace: toggle().optional(),
    },
    { ...rare, change: "restart", restartsAlways: true },
  ).optional(),
  forceDelete: toggle({ ...rare, onIfUnset: true }).optional(),
};

export const steps = { basics, nodes, supply, disks, kubernetes, system, upkeep };
export const schema = z.strictObject({
  ...basics,
  ...nodes,
  ...supply,
  ...disks,
  ...kubernetes,
  ...system,
  ...upkeep,
});

export type Draft = DraftOf<typeof schema>;
