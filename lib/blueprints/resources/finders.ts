import type { Catalog, Option } from "@/lib/clouds/types";
import { isKeyOf, type JsonObject } from "@/lib/json";
import type { ResourceType } from "./types";

/** The ids that a resource with these inputs could have, as its provider writes them. The provider then reads each. */
type Finder = (inputs: JsonObject, catalog: Catalog) => string[] | Promise<string[]>;

function listed(
  list: string,
  matches: (option: Option, inputs: JsonObject) => boolean,
  parent?: string,
): Finder {
  return async (inputs, catalog) =>
    (await catalog.list({ list, params: parent ? { [parent]: String(inputs[parent]) } : {} }))
      .filter((option) => matches(option, inputs))
      .map(({ value }) => value);
}

function named(list: string, input: string, parent?: string): Finder {
  return listed(list, ({ label }, inputs) => label === inputs[input], parent);
}

function heldByInstance(list: string, input: string): Finder {
  const held = listed(
    list,
    ({ value, facts }, inputs) => value === inputs[input] && facts?.holder === inputs.instanceId,
  );
  return async (inputs, catalog) => (await held(inputs, catalog)).map((id) => `${id}:${inputs.instanceId}`);
}

const FINDERS: Record<ResourceType, Finder> = {
  "alicloud:vpc/network:Network": named("vpcs", "vpcName"),
  "alicloud:vpc/switch:Switch": named("vswitches", "vswitchName", "vpcId"),
  "alicloud:ecs/securityGroup:SecurityGroup": named("securityGroups", "securityGroupName", "vpcId"),
  "alicloud:ecs/securityGroupRule:SecurityGroupRule": ({
    securityGroupId,
    type,
    ipProtocol,
    portRange,
    nicType,
    cidrIp,
  }) => [[securityGroupId, type, ipProtocol, portRange, nicType, cidrIp, "accept", 1].join(":")],
  "alicloud:nas/fileSystem:FileSystem": named("fileSystems", "description"),
  "alicloud:nas/mountTarget:MountTarget": async (inputs, catalog) =>
    (
      await listed("mountTargets", ({ detail }) => detail === inputs.vpcId, "fileSystemId")(inputs, catalog)
    ).map((domain) => `${inputs.fileSystemId}:${domain}`),
  "alicloud:ehpc/cluster:Cluster": named("ehpcClusters", "clusterName"),
  "alicloud:ehpc/clusterV2:ClusterV2": named("ehpcV2Clusters", "clusterName"),
  "alicloud:ehpc/queue:Queue": named("ehpcQueues", "queueName", "clusterId"),
  "alicloud:cs/managedKubernetes:ManagedKubernetes": named("ackClusters", "name"),
  "alicloud:cs/kubernetes:Kubernetes": named("ackClusters", "name"),
  "alicloud:cs/nodePool:NodePool": named("ackNodePools", "nodePoolName", "clusterId"),
  "alicloud:cs/kubernetesAddon:KubernetesAddon": ({ clusterId, name }) => [`${clusterId}:${name}`],
  "spotinst:gcp/elastigroup:Elastigroup": named("gcpGroups", "name"),
  "spotinst:aws/elastigroup:Elastigroup": named("awsGroups", "name"),
  "spotinst:index/elastigroupAzureV3:ElastigroupAzureV3": named("azureGroups", "name"),
  "volcengine:vpc/vpc:Vpc": named("vpcs", "vpcName"),
  "volcengine:vpc/subnet:Subnet": named("vswitches", "subnetName", "vpcId"),
  "volcengine:vpc/securityGroup:SecurityGroup": named("securityGroups", "securityGroupName", "vpcId"),
  "volcengine:vpc/securityGroupRule:SecurityGroupRule": ({
    securityGroupId,
    protocol,
    portStart,
    portEnd,
    cidrIp,
    direction,
  }) => [[securityGroupId, protocol, portStart, portEnd, cidrIp, "", direction, "accept", 1].join(":")],
  "volcengine:eip/address:Address": listed("addresses", ({ detail }, { name }) => detail === name),
  "volcengine:eip/associate:Associate": heldByInstance("addresses", "allocationId"),
  "volcengine:ebs/volume:Volume": named("volumes", "volumeName"),
  "volcengine:ebs/volumeAttach:VolumeAttach": heldByInstance("volumes", "volumeId"),
  "volcengine:ecs/instance:Instance": named("instances", "instanceName"),
};

export async function possibleIds(type: string, inputs: JsonObject, catalog: Catalog): Promise<string[]> {
  if (!isKeyOf(FINDERS, type)) throw new Error(`There is no way to find a ${type}`);
  return FINDERS[type](inputs, catalog);
}
