import * as z from "zod";
import { billingOf } from "@/lib/clouds/billing";
import type { Json } from "@/lib/platform/json";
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
import { onlyGrows } from "@/lib/spec/edits";
import {
  type Change,
  type Condition,
  has,
  is,
  not,
  rare,
  rareReplace,
  replace,
  type Scope,
  sticky,
  type Traits,
  when,
} from "@/lib/spec/field";
import { asBase64, asNumber } from "@/lib/spec/wire";
import type { DraftOf } from "../define";
import { keyPair, rootPassword } from "../shared/login";
import { MONTHS, SPOT_STRATEGIES } from "../shared/machines";
import { networkFields } from "../shared/network";
import { from } from "../shared/sources";

// Limits and changes follow volcengine/ecs/ecs_instance in the Terraform provider.

const VOLUME_TYPES = ["ESSD_PL0", "ESSD_FlexPL", "ESSD_PL1", "ESSD_PL2", "PTSSD"] as const;

const subscription = is("instanceChargeType", "PrePaid");
const fixed = { change: "fixed" } as const;
const restart = { change: "restart" } as const;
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

export function isBareMetal(instanceType: Json | undefined): boolean {
  return String(instanceType).includes("ebm");
}

function termIf(prepaid: Condition): (scope: Scope) => Change {
  return (scope) => (prepaid(scope) ? "term" : "update");
}

const renewal: Traits["forbids"] = (before, after) =>
  !MONTHS.includes(Number(after) - Number(before)) && {
    code: "renewal",
    params: { before: Number(before), values: MONTHS.join(", ") },
  };

const basics = {
  loginMethod: choice(["keyPair", "password", "image"], { ...fixed, initial: "keyPair", cards: true }),
  keyPairName: keyPair(fixed),
  password: when(is("loginMethod", "password"), rootPassword(restart)),
  zoneId: picker(from("zones"), { ...replace, suggested: true }),
  instanceCount: integer({ min: 1, max: 50, initial: 1 }),
  instanceName: text({ ...rare, max: 120, unique: true }).optional(),
  instanceNames: list(text({ max: 128 }), { ...rare, max: 50, unique: true }).optional(),
  hostName: sticky(
    token({
      ...rareReplace,
      min: 2,
      max: 60,
      rules: [[/^[A-Za-z][A-Za-z\d.-]*$/, "hostName"]],
      unique: true,
    }).optional(),
  ),
  description: sticky(text({ ...rare, max: 255 }).optional()),
  projectName: sticky(token(rare).optional()),
  tags: list(group({ key: token(), value: text().optional() }), {
    ...rare,
    max: 19,
    distinct: "key",
  }).optional(),
};

const machines = {
  instanceChargeType: choice(["PostPaid", "PrePaid"], { initial: "PostPaid", change: termIf(subscription) }),
  // The period counts from the instance's creation, and the provider renews by the difference.
  period: when(
    subscription,
    integer({ min: 1, max: 600, initial: 1, change: "term", forbids: renewal }).optional(),
  ),
  autoRenew: when(subscription, toggle({ ...fixed, unread: true, initial: false })),
  autoRenewPeriod: when(
    is("autoRenew", true),
    choice([1, 2, 3, 6, 12], { ...fixed, unread: true, initial: 1 }),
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
    { ...restart, table: true },
  ),
  imageId: picker(from("images"), { change: "destructive", suggested: true }),
  userData: sticky(asBase64(script()).optional()),
  hpcClusterId: picker(
    from("hpcClusters", ({ spec }) => ({ zoneId: spec.zoneId })),
    rareReplace,
  ).optional(),
  deploymentSetId: picker(from("deploymentSets"), { ...rare, ...restart }).optional(),
  cpuOptions: sticky(
    group(
      { threadsPerCore: choice([1, 2]).optional(), numaPerSocket: choice([1, 2, 4]).optional() },
      { ...rare, change: ({ spec }) => (isBareMetal(spec.instanceType) ? "replace" : "fixed") },
    ).optional(),
  ),
  securityEnhancementStrategy: choice(["Active", "InActive"], { ...rareReplace, unread: true }).optional(),
  installRunCommandAgent: toggle({ ...rare, ...fixed, unread: true }).optional(),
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
  publicAddress: choice(["none", "separate", "existing", "inline"], {
    initial: "none",
    cards: true,
    change: ({ spec }, was) => ([spec.publicAddress, was].includes("inline") ? "replace" : "update"),
  }),
  address: when(
    is("publicAddress", "separate"),
    group({
      billingType: choice(["PostPaidByTraffic", "PostPaidByBandwidth", "PrePaid"], {
        initial: "PostPaidByTraffic",
        change: termIf(is("billingType", "PrePaid")),
      }),
      period: when(
        is("billingType", "PrePaid"),
        choice(MONTHS, { ...fixed, initial: 1, withdrawn: [24, 48, 60] }),
      ),
      bandwidth,
      isp: sticky(isp),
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
  primaryIpAddress: sticky(when(single, ipv4({ ...rareReplace, unique: true }).optional())),
  ipv6Addresses: sticky(
    when(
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
  ),
  ipv6AddressCount: sticky(
    when(not(has("ipv6Addresses")), integer({ ...rareReplace, min: 1, max: 10 }).optional()),
  ),
  secondaryNetworkInterfaces: sticky(
    when(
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
  ),
};

const volume = {
  volumeType: choice(VOLUME_TYPES, { initial: "ESSD_PL0" }),
  size: integer({ min: 10, max: 32_768, unit: "GiB", initial: 100, forbids: onlyGrows }),
};

const storage = {
  systemVolumeType: choice(VOLUME_TYPES, { ...replace, initial: "ESSD_PL0" }),
  systemVolumeSize: integer({ min: 10, max: 2048, unit: "GiB", initial: 40, forbids: onlyGrows }),
  volumes: list(
    group({
      name: token({ max: 32, rules: [[/^[a-z\d-]+$/, "hostName"]], initial: "data", ...replace }),
      ...volume,
    }),
    { max: 15, distinct: "name" },
  ).optional(),
  volumeIds: when(
    single,
    list(
      picker(
        from("volumes", ({ spec }) => ({ zoneId: spec.zoneId })),
        { givesAccess: true },
      ),
      { max: 15, distinct: true, unique: true },
    ).optional(),
  ),
  dataVolumes: sticky(
    list(group({ ...volume, deleteWithInstance: toggle({ initial: true, onIfUnset: true }).optional() }), {
      ...rareReplace,
      max: 15,
    }).optional(),
  ),
};

export const steps = { basics, machines, network, storage };
export const schema = z.strictObject({ ...basics, ...machines, ...network, ...storage });

export type Spec = z.output<typeof schema>;
export type Draft = DraftOf<typeof schema>;
