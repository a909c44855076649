import { isSpot } from "@/lib/clouds/billing";
import type { QuoteRequest } from "@/lib/clouds/types";
import { objectsIn } from "@/lib/json";
import { contains, withHostMask } from "@/lib/spec/cidr";
import type { Issue } from "@/lib/spec/issues";
import type { Surroundings } from "../blueprint";
import { checkSpotLimit } from "../shared/machines";
import { checkNetwork, networkRules, type NetworkSpec } from "../shared/network";
import { broken, notAbove, notBelow } from "../shared/rules";
import type { Draft } from "./spec";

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

function inOwnWords(issues: Issue[]): Issue[] {
  return issues.map((issue) => ({ ...issue, path: issue.path.replace("vswitch", "subnet") }));
}

export function machineOf({ instanceType, zoneId, spotStrategy }: Draft): QuoteRequest | undefined {
  return instanceType ? { instanceType, zoneId, spot: isSpot(spotStrategy) } : undefined;
}

function outsideSubnet(address: string | undefined, range: string | number | undefined): Issue[] {
  return broken(
    address &&
      range &&
      !contains(String(range), withHostMask(address)) && {
        path: "primaryIpAddress",
        code: "outsideSubnet",
        params: { range },
      },
  );
}

export function rules(spec: Draft): Issue[] {
  const { systemVolumeSize: size, instanceCount = 1, volumes = [], volumeIds = [], dataVolumes = [] } = spec;
  const [least, most] = spec.systemVolumeType === "PTSSD" ? [10, 500] : [20, 2048];
  return [
    ...inOwnWords(networkRules(asNetwork(spec), instanceCount)),
    ...outsideSubnet(spec.primaryIpAddress, spec.subnetCidr),
    ...broken(
      notBelow("systemVolumeSize", size, least),
      notAbove("systemVolumeSize", size, most),
      volumes.length + volumeIds.length + dataVolumes.length > 15 && {
        path: "volumes",
        code: "maxItems",
        params: { limit: 15 },
      },
      spec.publicAddress === "existing" &&
        instanceCount > 1 && { path: "publicAddress", code: "singleInstanceOnly" },
      // The provider would take that for twelve months.
      spec.instanceChargeType === "PrePaid" &&
        !spec.period &&
        !spec.imported && { path: "period", code: "required" },
    ),
  ];
}

export async function check(spec: Draft, surroundings: Surroundings): Promise<Issue[]> {
  const { catalog, running, owned } = surroundings;
  const find = async (
    list: string,
    value: string | undefined,
    params?: Record<string, string>,
  ): Promise<Record<string, string | number> | undefined> =>
    value
      ? (await catalog.list({ list, params })).find((option) => option.value === value)?.facts
      : undefined;
  const isTaken = (facts: Record<string, string | number> | undefined): boolean =>
    Boolean(facts?.holder) && !owned.some(({ id }) => id === facts?.holder);
  const [image, subnet, address, ...volumes] = await Promise.all([
    find("images", spec.imageId),
    find("vswitches", spec.subnetId),
    find("addresses", spec.allocationId),
    ...(spec.volumeIds ?? []).map((id) => find("volumes", id)),
  ]);
  const formerSize = (name: string): number =>
    Number(objectsIn(running?.volumes).find((volume) => volume.name === name)?.size ?? 0);
  const shrinks = (path: string, size = Infinity, limit: number): Issue | false =>
    size < limit && { path, code: "cannotShrink", params: { limit } };
  return [
    ...inOwnWords(await checkNetwork(asNetwork(spec), spec.instanceCount ?? 1, surroundings)),
    ...(await checkSpotLimit("spotPriceLimit", spec.spotPriceLimit, machineOf(spec), catalog)),
    ...outsideSubnet(spec.primaryIpAddress, subnet?.cidrBlock),
    ...broken(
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
      isTaken(address) && { path: "allocationId", code: "inUse" },
      ...volumes.map((facts, index) => isTaken(facts) && { path: `volumeIds.${index}`, code: "inUse" }),
      shrinks("systemVolumeSize", spec.systemVolumeSize, Number(running?.systemVolumeSize ?? 0)),
      ...(spec.volumes ?? []).map(({ name, size }, index) =>
        shrinks(`volumes.${index}.size`, size, formerSize(name)),
      ),
    ),
  ];
}
