import * as z from "zod";
import { billingOf } from "@/lib/clouds/billing";
import {
  amount,
  choice,
  cidr,
  group,
  integer,
  ipv4,
  list,
  picker,
  script,
  text,
  toggle,
  token,
} from "@/lib/spec/controls";
import { has, is, not, rare, rareReplace, replace, when } from "@/lib/spec/field";
import { asBase64, asNumber } from "@/lib/spec/wire";
import type { DraftOf } from "../define";
import { keyPair, rootPassword } from "../shared/login";
import { SPOT_STRATEGIES } from "../shared/machines";
import { networkFields } from "../shared/network";
import { from } from "../shared/sources";

// Limits and change behaviour follow volcengine/ecs/ecs_instance in the Terraform provider.

const MONTHS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 24, 36, 48, 60] as const;
const VOLUME_TYPES = ["ESSD_PL0", "ESSD_FlexPL", "ESSD_PL1", "ESSD_PL2", "PTSSD"] as const;

const subscription = is("instanceChargeType", "PrePaid");
const single = is("instanceCount", 1);
const existingVpc = is("vpcSource", "existing");
const subnet = picker(
  from("vswitches", ({ spec }) => ({ vpcId: spec.vpcId, zoneId: spec.zoneId })),
  replace,
);
const securityGroups = list(picker(from("securityGroups", ({ spec }) => ({ vpcId: spec.vpcId }))), {
  max: 5,
  distinct: true,
});

const basics = {
  loginMethod: choice(["keyPair", "password", "image"], { ...replace, initial: "keyPair", cards: true }),
  keyPairName: keyPair({ change: "ignored" }),
  password: when(is("loginMethod", "password"), rootPassword()),
  zoneId: picker(from("zones"), { ...replace, suggested: true }),
  instanceCount: integer({ min: 1, max: 50, initial: 1 }),
  instanceName: text({ ...rare, max: 120, unique: true }).optional(),
  hostName: token({
    ...rareReplace,
    min: 2,
    max: 60,
    rules: [[/^[A-Za-z][A-Za-z\d.-]*$/, "hostName"]],
    unique: true,
  }).optional(),
  description: text({ ...rare, max: 255 }).optional(),
  projectName: token(rare).optional(),
  tags: list(group({ key: token(), value: text().optional() }), {
    ...rare,
    max: 19,
    distinct: "key",
  }).optional(),
};

const machines = {
  instanceChargeType: choice(["PostPaid", "PrePaid"], { initial: "PostPaid" }),
  period: when(subscription, choice(MONTHS, { initial: 1, unread: true }).optional()),
  autoRenew: when(subscription, toggle({ change: "ignored", unread: true, initial: false })),
  autoRenewPeriod: when(
    is("autoRenew", true),
    choice([1, 2, 3, 6, 12], { change: "ignored", unread: true, initial: 1 }),
  ),
  includeDataVolumes: toggle(rare).optional(),
  spotStrategy: when(
    not(subscription),
    choice(SPOT_STRATEGIES, { ...replace, initial: "NoSpot", cards: true }),
  ),
  spotPriceLimit: when(is("spotStrategy", "SpotWithPriceLimit"), asNumber(amount(replace))),
  instanceType: picker(
    from("instanceTypes", ({ spec }) => ({
      zoneId: spec.zoneId,
      billing: billingOf(spec.instanceChargeType, spec.spotStrategy),
    })),
    { table: true },
  ),
  imageId: picker(from("images"), { change: "destructive", suggested: true }),
  userData: asBase64(script()).optional(),
  hpcClusterId: picker(
    from("hpcClusters", ({ spec }) => ({ zoneId: spec.zoneId })),
    rareReplace,
  ).optional(),
  deploymentSetId: picker(from("deploymentSets"), rare).optional(),
  cpuOptions: group(
    { threadsPerCore: choice([1, 2]).optional(), numaPerSocket: choice([1, 2, 4]).optional() },
    rareReplace,
  ).optional(),
  securityEnhancementStrategy: choice(["Active", "InActive"], { ...rareReplace, unread: true }).optional(),
  installRunCommandAgent: toggle({ ...rareReplace, unread: true }).optional(),
};

const bandwidth = integer({ min: 1, max: 500, unit: "Mbit/s", initial: 10 });
const isp = token({
  ...rareReplace,
  suggestions: ["BGP", "ChinaMobile", "ChinaUnicom", "ChinaTelecom"],
}).optional();
const source = choice(["new", "existing"], { ...replace, initial: "new" });

const network = {
  vpcSource: source,
  vpcCidr: when(not(existingVpc), cidr({ ...replace, initial: "10.0.0.0/16", prefix: [8, 28] })),
  vpcId: when(existingVpc, picker(from("vpcs"), replace)),
  subnetSource: when(existingVpc, source),
  subnetCidr: when(
    not(is("subnetSource", "existing")),
    cidr({ ...replace, initial: "10.0.0.0/24", prefix: [16, 29] }),
  ),
  subnetId: when(is("subnetSource", "existing"), subnet),
  securityGroupSource: networkFields.securityGroupSource,
  sshSources: networkFields.sshSources,
  securityGroupIds: when(is("securityGroupSource", "existing"), securityGroups),
  publicAddress: choice(["none", "separate", "existing", "inline"], { initial: "none", cards: true }),
  address: when(
    is("publicAddress", "separate"),
    group({
      billingType: choice(["PostPaidByTraffic", "PostPaidByBandwidth", "PrePaid"], {
        initial: "PostPaidByTraffic",
      }),
      period: when(is("billingType", "PrePaid"), choice(MONTHS, { initial: 1 })),
      bandwidth,
      isp,
    }),
  ),
  allocationId: when(is("publicAddress", "existing"), picker(from("addresses"), { unique: true })),
  eipAddress: when(
    is("publicAddress", "inline"),
    group(
      {
        chargeType: choice(["PayByTraffic", "PayByBandwidth"], { initial: "PayByTraffic" }),
        bandwidthMbps: bandwidth,
        isp,
        bandwidthPackageId: token(rare).optional(),
      },
      { ...replace, unread: true },
    ),
  ),
  primaryIpAddress: when(single, ipv4({ ...rareReplace, unique: true }).optional()),
  ipv6Addresses: when(
    single,
    when(
      has("subnetId"),
      list(
        token({
          placeholder: "2001:db8::10",
          rules: [[(value) => z.ipv6().safeParse(value).success, "malformed"]],
        }),
        { ...rareReplace, max: 10, distinct: true, unique: true },
      ).optional(),
    ),
  ),
  ipv6AddressCount: when(not(has("ipv6Addresses")), integer({ ...rareReplace, min: 1, max: 10 }).optional()),
  secondaryNetworkInterfaces: when(
    existingVpc,
    list(
      group({
        subnetId: subnet,
        securityGroupIds: securityGroups,
        primaryIpAddress: when(({ spec }) => spec.instanceCount === 1, ipv4().optional()),
      }),
      { ...rareReplace, max: 7 },
    ).optional(),
  ),
};

const volume = {
  volumeType: choice(VOLUME_TYPES, { initial: "ESSD_PL0" }),
  size: integer({ min: 10, max: 32_768, unit: "GiB", initial: 100 }),
};

const storage = {
  systemVolumeType: choice(VOLUME_TYPES, { ...replace, initial: "ESSD_PL0" }),
  systemVolumeSize: integer({ min: 10, max: 2048, unit: "GiB", initial: 40 }),
  volumes: list(
    group({
      name: token({ max: 32, rules: [[/^[a-z\d-]+$/, "hostName"]], initial: "data", ...replace }),
      ...volume,
    }),
    { max: 15, distinct: "name" },
  ).optional(),
  volumeIds: when(
    single,
    list(picker(from("volumes", ({ spec }) => ({ zoneId: spec.zoneId }))), {
      max: 15,
      distinct: true,
      unique: true,
    }).optional(),
  ),
  dataVolumes: list(group({ ...volume, deleteWithInstance: toggle({ initial: true }).optional() }), {
    ...rareReplace,
    max: 15,
  }).optional(),
};

export const steps = { basics, machines, network, storage };
export const schema = z.strictObject({ ...basics, ...machines, ...network, ...storage });

export type Spec = z.output<typeof schema>;
export type Draft = DraftOf<typeof schema>;
