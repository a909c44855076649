import { compact } from "es-toolkit";
import { isSpot } from "@/lib/clouds/billing";
import type { Term } from "@/lib/clouds/machine";
import type { Option, QuoteRequest } from "@/lib/clouds/types";
import type { Issue } from "@/lib/platform/issues";
import { contains, withHostMask } from "@/lib/spec/cidr";
import type { CheckContext } from "../blueprint";
import { checkSpotLimit, monthRules } from "../shared/machines";
import { checkNetwork, networkRules, type NetworkSpec } from "../shared/network";
import { notAbove, notBelow } from "../shared/rules";
import { findOption } from "../shared/sources";
import { type Draft, isBareMetal } from "./spec";

/** The shared network rules say "vSwitch" for a subnet. */
export function asNetwork(spec: Draft): NetworkSpec {
  return {
    ...spec,
    vswitchSource: spec.subnetSource,
    vswitchCidr: spec.subnetCidr,
    vswitchId: spec.subnetId,
    securityGroupId: spec.securityGroupIds?.join(" "),
  };
}

function withSubnetPaths(issues: Issue[]): Issue[] {
  return issues.map((issue) => ({ ...issue, path: issue.path.replace("vswitch", "subnet") }));
}

export function machineOf({ instanceType, zoneId, spotStrategy, period }: Draft): QuoteRequest | undefined {
  const term: Term | undefined = period ? { unit: "Month", count: period } : undefined;
  return instanceType ? { instanceType, zoneId, spot: isSpot(spotStrategy), term } : undefined;
}

function outsideSubnet(address: string | undefined, range: string | number | undefined): Issue[] {
  return compact([
    address &&
      range &&
      !contains(String(range), withHostMask(address)) && {
        path: "primaryIpAddress",
        code: "outsideSubnet",
        params: { range },
      },
  ]);
}

export function rules(spec: Draft): Issue[] {
  const { systemVolumeSize: size, instanceCount = 1, volumes = [], volumeIds = [], dataVolumes = [] } = spec;
  const [minSize, maxSize] = spec.systemVolumeType === "PTSSD" ? [10, 500] : [20, 2048];
  return compact([
    ...withSubnetPaths(networkRules(asNetwork(spec), instanceCount)),
    ...outsideSubnet(spec.primaryIpAddress, spec.subnetCidr),
    notBelow("systemVolumeSize", size, minSize),
    notAbove("systemVolumeSize", size, maxSize),
    volumes.length + volumeIds.length + dataVolumes.length > 15 && {
      path: "volumes",
      code: "maxItems",
      params: { limit: 15 },
    },
    spec.publicAddress === "existing" &&
      instanceCount > 1 && { path: "publicAddress", code: "singleInstanceOnly" },
    spec.cpuOptions &&
      spec.instanceType &&
      !isBareMetal(spec.instanceType) && { path: "cpuOptions", code: "bareMetalOnly" },
    // The provider would take a missing period for twelve months.
    spec.instanceChargeType === "PrePaid" &&
      !spec.period &&
      !spec.imported && { path: "period", code: "required" },
  ]);
}

export async function check(spec: Draft, context: CheckContext): Promise<Issue[]> {
  const { catalog, running, owned } = context;
  const find = async (
    list: string,
    value?: string,
    params?: Record<string, string>,
  ): Promise<Option["facts"]> => (await findOption(catalog, list, value, params))?.facts;
  const isTaken = (facts: Option["facts"]): boolean =>
    Boolean(facts?.attachedTo) && !owned.some(({ id }) => id === facts?.holder);
  const { label: imageName = "", facts: image } = (await findOption(catalog, "images", spec.imageId)) ?? {};
  const [type, subnet, address, ...volumes] = await Promise.all([
    find("instanceTypes", spec.instanceType, spec.zoneId ? { zoneId: spec.zoneId } : {}),
    find("vswitches", spec.subnetId),
    find("addresses", spec.allocationId),
    ...(spec.volumeIds ?? []).map((id) => find("volumes", id)),
  ]);
  // A volume outlives its instance, so its size comes from the cloud and not from a running spec.
  const kept = owned.length > 0 ? await catalog.list({ list: "volumes" }) : [];
  const sizeOf = (name: string): number =>
    Number(
      kept.find(({ value }) => value === owned.find((one) => one.name === `volume-1-${name}`)?.id)?.facts
        ?.size ?? 0,
    );
  const isNewSubscription = spec.period && running?.instanceChargeType !== "PrePaid";
  return compact([
    ...withSubnetPaths(await checkNetwork(asNetwork(spec), spec.instanceCount ?? 1, context)),
    ...(await checkSpotLimit("spotPriceLimit", spec.spotPriceLimit, machineOf(spec), catalog)),
    ...(isNewSubscription ? monthRules("period", Number(spec.period)) : []),
    ...outsideSubnet(spec.primaryIpAddress, subnet?.cidrBlock),
    spec.loginMethod === "image" &&
      image?.visibility === "public" && { path: "loginMethod", code: "needsOwnImage" },
    (spec.systemVolumeSize ?? Infinity) < Number(image?.size) && {
      path: "systemVolumeSize",
      code: "diskSmallerThanImage",
      params: { limit: Number(image?.size) },
    },
    subnet &&
      !subnet.ipv6 &&
      (spec.ipv6AddressCount ?? spec.ipv6Addresses) && { path: "subnetId", code: "noIpv6" },
    ...(running ? [] : (spec.volumes ?? [])).map(
      ({ name, size }, index) =>
        size < sizeOf(name) && {
          path: `volumes.${index}.size`,
          code: "cannotShrink",
          params: { limit: sizeOf(name) },
        },
    ),
    isTaken(address) && { path: "allocationId", code: "inUse" },
    ...volumes.map((facts, index) => isTaken(facts) && { path: `volumeIds.${index}`, code: "inUse" }),
    type?.gpu &&
      image?.visibility === "public" &&
      !/GPU/i.test(imageName) && { path: "imageId", code: "noGpuDrivers", warning: true },
  ]);
}
