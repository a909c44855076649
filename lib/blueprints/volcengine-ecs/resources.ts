import type { shapes } from "@/lib/clouds/volcengine/shapes.generated";
import { type Finder, listed, named, resourceTypeIn } from "../resource-type";

const resource = resourceTypeIn<typeof shapes>();

// Subnets cannot overlap, and a volume or address is attached to one instance at a time.
const deleteFirst = { deleteBeforeReplace: true };

function attachedToInstance(list: string, input: string): Finder {
  const attached = listed(
    list,
    ({ value, facts }, inputs) => value === inputs[input] && facts?.attachedTo === inputs.instanceId,
  );
  return async (inputs, catalog) =>
    (await attached(inputs, catalog)).map((id) => `${id}:${inputs.instanceId}`);
}

export const vpc = resource("volcengine:vpc/vpc:Vpc", {
  category: "network",
  find: named("vpcs", "vpcName"),
});

export const subnet = resource("volcengine:vpc/subnet:Subnet", {
  category: "network",
  find: named("vswitches", "subnetName", "vpcId"),
  options: deleteFirst,
});

export const securityGroup = resource("volcengine:vpc/securityGroup:SecurityGroup", {
  category: "network",
  find: named("securityGroups", "securityGroupName", "vpcId"),
});

export const securityGroupRule = resource("volcengine:vpc/securityGroupRule:SecurityGroupRule", {
  category: "network",
  find: ({ securityGroupId, protocol, portStart, portEnd, cidrIp, direction }) => [
    [securityGroupId, protocol, portStart, portEnd, cidrIp, "", direction, "accept", 1].join(":"),
  ],
});

export const address = resource("volcengine:eip/address:Address", {
  category: "network",
  find: listed("addresses", ({ detail }, { name }) => detail === name),
});

export const associate = resource("volcengine:eip/associate:Associate", {
  category: "network",
  find: attachedToInstance("addresses", "allocationId"),
  options: deleteFirst,
});

export const volume = resource("volcengine:ebs/volume:Volume", {
  category: "storage",
  holdsData: true,
  find: named("volumes", "volumeName"),
});

export const volumeAttach = resource("volcengine:ebs/volumeAttach:VolumeAttach", {
  category: "storage",
  find: attachedToInstance("volumes", "volumeId"),
  options: deleteFirst,
});

export const instance = resource("volcengine:ecs/instance:Instance", {
  category: "compute",
  find: named("instances", "instanceName"),
  options: { secretInputs: ["password"] },
});

export const resourceTypes = [
  vpc,
  subnet,
  securityGroup,
  securityGroupRule,
  address,
  associate,
  volume,
  volumeAttach,
  instance,
];
