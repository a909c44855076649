import type * as alicloud from "@pulumi/alicloud";
import { listed, named, resourceType } from "../resource-type";

// The provider updates a VPC's range in place, which the cloud refuses once a vSwitch falls outside it.
export const vpc = resourceType<alicloud.vpc.NetworkArgs>("alicloud:vpc/network:Network", {
  category: "network",
  find: named("vpcs", "vpcName"),
  options: { replaceOnChanges: ["cidrBlock"] },
});

// Two vSwitches in one VPC cannot overlap, so a replacement must delete the old one first.
export const vswitch = resourceType<alicloud.vpc.SwitchArgs>("alicloud:vpc/switch:Switch", {
  category: "network",
  find: listed(
    "vswitches",
    ({ label, facts }, { vswitchName, cidrBlock }) => label === vswitchName && facts?.cidrBlock === cidrBlock,
    "vpcId",
  ),
  taggedLater: true,
  options: { deleteBeforeReplace: true },
});

export const securityGroup = resourceType<alicloud.ecs.SecurityGroupArgs>(
  "alicloud:ecs/securityGroup:SecurityGroup",
  { category: "network", find: named("securityGroups", "securityGroupName", "vpcId") },
);

export const securityGroupRule = resourceType<alicloud.ecs.SecurityGroupRuleArgs>(
  "alicloud:ecs/securityGroupRule:SecurityGroupRule",
  {
    category: "network",
    find: ({ securityGroupId, type, ipProtocol, portRange, nicType, cidrIp }) => [
      [securityGroupId, type, ipProtocol, portRange, nicType, cidrIp, "accept", 1].join(":"),
    ],
  },
);

export const NETWORK_RESOURCES = [vpc, vswitch, securityGroup, securityGroupRule];
