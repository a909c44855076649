import type { shapes } from "@/lib/clouds/volcengine/shapes.generated";
import type { ArgsOf } from "@/lib/spec/shape";
import { type Finder, listed, named, resourceType } from "../resource-type";

// Subnets cannot overlap, and a volume or address has one holder at a time.
const oldOneFirst = { deleteBeforeReplace: true };

function heldByInstance(list: string, input: string): Finder {
  const held = listed(
    list,
    ({ value, facts }, inputs) => value === inputs[input] && facts?.holder === inputs.instanceId,
  );
  return async (inputs, catalog) => (await held(inputs, catalog)).map((id) => `${id}:${inputs.instanceId}`);
}

export const vpc = resourceType<ArgsOf<(typeof shapes)["volcengine:vpc/vpc:Vpc"]>>("volcengine:vpc/vpc:Vpc", {
  category: "network",
  find: named("vpcs", "vpcName"),
});

export const subnet = resourceType<ArgsOf<(typeof shapes)["volcengine:vpc/subnet:Subnet"]>>(
  "volcengine:vpc/subnet:Subnet",
  { category: "network", find: named("vswitches", "subnetName", "vpcId"), options: oldOneFirst },
);

export const securityGroup = resourceType<
  ArgsOf<(typeof shapes)["volcengine:vpc/securityGroup:SecurityGroup"]>
>("volcengine:vpc/securityGroup:SecurityGroup", {
  category: "network",
  find: named("securityGroups", "securityGroupName", "vpcId"),
});

export const securityGroupRule = resourceType<
  ArgsOf<(typeof shapes)["volcengine:vpc/securityGroupRule:SecurityGroupRule"]>
>("volcengine:vpc/securityGroupRule:SecurityGroupRule", {
  category: "network",
  find: ({ securityGroupId, protocol, portStart, portEnd, cidrIp, direction }) => [
    [securityGroupId, protocol, portStart, portEnd, cidrIp, "", direction, "accept", 1].join(":"),
  ],
});

export const address = resourceType<ArgsOf<(typeof shapes)["volcengine:eip/address:Address"]>>(
  "volcengine:eip/address:Address",
  { category: "network", find: listed("addresses", ({ detail }, { name }) => detail === name) },
);

export const associate = resourceType<ArgsOf<(typeof shapes)["volcengine:eip/associate:Associate"]>>(
  "volcengine:eip/associate:Associate",
  { category: "network", find: heldByInstance("addresses", "allocationId"), options: oldOneFirst },
);

export const volume = resourceType<ArgsOf<(typeof shapes)["volcengine:ebs/volume:Volume"]>>(
  "volcengine:ebs/volume:Volume",
  { category: "storage", holdsData: true, find: named("volumes", "volumeName") },
);

export const volumeAttach = resourceType<ArgsOf<(typeof shapes)["volcengine:ebs/volumeAttach:VolumeAttach"]>>(
  "volcengine:ebs/volumeAttach:VolumeAttach",
  { category: "storage", find: heldByInstance("volumes", "volumeId"), options: oldOneFirst },
);

export const instance = resourceType<ArgsOf<(typeof shapes)["volcengine:ecs/instance:Instance"]>>(
  "volcengine:ecs/instance:Instance",
  { category: "compute", find: named("instances", "instanceName"), options: { secretInputs: ["password"] } },
);
