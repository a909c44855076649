import * as z from "zod";
import { type CatalogList, OWNED_SECONDS } from "../driver";
import type { Option } from "../types";
import type { VolcengineApi } from "./api";

const Text = z.string();
const Vpc = z.object({
  VpcId: Text,
  VpcName: Text,
  CidrBlock: Text,
  SecondaryCidrBlocks: z.array(Text).nullish(),
});
const Subnet = z.object({
  SubnetId: Text,
  SubnetName: Text,
  VpcId: Text,
  ZoneId: Text,
  CidrBlock: Text,
  Ipv6CidrBlock: Text.nullish(),
  AvailableIpAddressCount: z.number(),
});
const SecurityGroup = z.object({ SecurityGroupId: Text, SecurityGroupName: Text });
const Address = z.object({
  AllocationId: Text,
  EipAddress: Text,
  Name: Text.nullish(),
  InstanceId: Text.nullish(),
});

export function networkLists(api: VolcengineApi): Record<string, CatalogList> {
  function paged<T>(name: string, item: z.ZodType<T>, toOption: (item: T) => Option): CatalogList {
    return {
      maxAgeSeconds: OWNED_SECONDS,
      load: async ({ vpcId, zoneId }) =>
        (await api.describe("vpc", name, { VpcId: vpcId, ZoneId: zoneId }, item)).map(toOption),
    };
  }

  return {
    vpcs: paged("Vpcs", Vpc, ({ VpcId, VpcName, CidrBlock, SecondaryCidrBlocks }) => ({
      value: VpcId,
      label: VpcName,
      detail: CidrBlock,
      facts: { cidrBlocks: [CidrBlock, ...(SecondaryCidrBlocks ?? [])].join(",") },
    })),
    // Subnets go by Alibaba Cloud's name, so that both clouds' blueprints can share their network fields.
    vswitches: paged("Subnets", Subnet, (subnet) => ({
      value: subnet.SubnetId,
      label: subnet.SubnetName,
      detail: `${subnet.CidrBlock} · ${subnet.ZoneId}`,
      facts: {
        cidrBlock: subnet.CidrBlock,
        zoneId: subnet.ZoneId,
        vpcId: subnet.VpcId,
        ipv6: subnet.Ipv6CidrBlock ?? "",
        freeAddresses: subnet.AvailableIpAddressCount,
      },
    })),
    securityGroups: paged("SecurityGroups", SecurityGroup, (group) => ({
      value: group.SecurityGroupId,
      label: group.SecurityGroupName,
    })),
    addresses: paged("EipAddresses", Address, ({ AllocationId, EipAddress, Name, InstanceId }) => ({
      value: AllocationId,
      label: EipAddress,
      detail: Name ?? undefined,
      facts: { attachedTo: InstanceId ?? "", publicIp: EipAddress },
    })),
  };
}
