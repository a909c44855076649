import { omit, range } from "es-toolkit";
import { type Declaration, type Program, ref, type Ref } from "@/lib/engine/program";
import type { Target } from "../blueprint";
import { tagRows } from "../tags";
import * as resource from "./resources";
import type { Spec } from "./spec";

/** These fields describe the resources around the instances. */
const OWN_FIELDS = [
  "loginMethod",
  "instanceCount",
  "instanceNames",
  "vpcSource",
  "vpcCidr",
  "vpcId",
  "subnetSource",
  "subnetCidr",
  "securityGroupSource",
  "sshSources",
  "publicAddress",
  "address",
  "allocationId",
  "volumes",
  "volumeIds",
] as const;

export function program(spec: Spec, target: Target): Omit<Program, "provider"> {
  const { zoneId, projectName } = spec;
  const resources: Declaration[] = [];
  const create = (resource: Declaration): Ref => {
    resources.push(resource);
    return ref(resource);
  };
  const tags = tagRows({ ...target, imported: false });
  const enableIpv6 = spec.ipv6AddressCount ? true : undefined;

  const vpcId =
    spec.vpcId ??
    create(
      resource.vpc("vpc", {
        vpcName: target.name,
        cidrBlock: spec.vpcCidr ?? "",
        enableIpv6,
        projectName,
        tags,
      }),
    );
  const subnetId =
    spec.subnetId ??
    create(
      resource.subnet("subnet", {
        subnetName: target.name,
        vpcId,
        zoneId,
        cidrBlock: spec.subnetCidr ?? "",
        enableIpv6,
        ipv6CidrBlock: enableIpv6 && 1,
        tags,
      }),
    );
  const securityGroupIds = spec.securityGroupIds ?? [
    create(
      resource.securityGroup("security-group", { securityGroupName: target.name, vpcId, projectName, tags }),
    ),
  ];
  for (const cidrIp of new Set(spec.sshSources)) {
    create(
      resource.securityGroupRule(`ssh-${cidrIp}`, {
        securityGroupId: securityGroupIds[0] ?? "",
        direction: "ingress",
        protocol: "tcp",
        portStart: 22,
        portEnd: 22,
        cidrIp,
      }),
    );
  }

  function declareInstance(number: number): Ref {
    // The first instance keeps the bare name, so that adding a second renames nothing.
    const numbered = (name: string): string => (number === 1 ? name : `${name}-${number}`);
    const name = numbered(spec.instanceName ?? target.name);
    const holdsFixedAddress =
      spec.primaryIpAddress ??
      spec.ipv6Addresses ??
      spec.secondaryNetworkInterfaces?.find((one) => one.primaryIpAddress);
    const instanceId = create(
      resource.instance(
        `instance-${number}`,
        {
          ...omit(spec, OWN_FIELDS),
          subnetId,
          securityGroupIds,
          instanceName: spec.instanceNames?.[number - 1] ?? name,
          hostName: spec.hostName && numbered(spec.hostName),
          keepImageCredential: spec.loginMethod === "image" || undefined,
          tags: tagRows(target, spec.tags),
        },
        { deleteBeforeReplace: holdsFixedAddress !== undefined },
      ),
    );

    const attach = (key: string, volumeId: string | Ref): Ref =>
      create(
        resource.volumeAttach(`attach-${number}-${key}`, { instanceId, volumeId, deleteWithInstance: false }),
      );
    for (const volumeId of spec.volumeIds ?? []) attach(volumeId, volumeId);
    for (const { name: key, ...size } of spec.volumes ?? []) {
      const volume = resource.volume(`volume-${number}-${key}`, {
        ...size,
        volumeName: `${name}-${key}`,
        kind: "data",
        zoneId,
        projectName,
        tags,
      });
      attach(key, create(volume));
    }
    const allocationId = spec.address
      ? create(resource.address(`address-${number}`, { ...spec.address, name, projectName, tags }))
      : spec.allocationId;
    if (allocationId)
      create(
        resource.associate(`associate-${number}`, { allocationId, instanceId, instanceType: "EcsInstance" }),
      );
    return instanceId;
  }

  const instanceIds = range(1, spec.instanceCount + 1).map(declareInstance);
  return { resources, outputs: { instanceIds, vpcId, subnetId } };
}
