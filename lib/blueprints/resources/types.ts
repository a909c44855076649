export const CATEGORIES = ["network", "storage", "compute", "software"] as const;
export type Category = (typeof CATEGORIES)[number];

/** Every type that a blueprint declares. Each has a name, and what its deletion loses, under `resourceTypes` in the messages. */
const CATEGORY_OF = {
  "alicloud:vpc/network:Network": "network",
  "alicloud:vpc/switch:Switch": "network",
  "alicloud:ecs/securityGroup:SecurityGroup": "network",
  "alicloud:ecs/securityGroupRule:SecurityGroupRule": "network",
  "alicloud:nas/fileSystem:FileSystem": "storage",
  "alicloud:nas/mountTarget:MountTarget": "storage",
  "alicloud:ehpc/cluster:Cluster": "compute",
  "alicloud:ehpc/clusterV2:ClusterV2": "compute",
  "alicloud:ehpc/queue:Queue": "compute",
  "alicloud:cs/managedKubernetes:ManagedKubernetes": "compute",
  "alicloud:cs/kubernetes:Kubernetes": "compute",
  "alicloud:cs/nodePool:NodePool": "compute",
  "alicloud:cs/kubernetesAddon:KubernetesAddon": "software",
  "spotinst:gcp/elastigroup:Elastigroup": "compute",
  "spotinst:aws/elastigroup:Elastigroup": "compute",
  "spotinst:index/elastigroupAzureV3:ElastigroupAzureV3": "compute",
  "volcengine:vpc/vpc:Vpc": "network",
  "volcengine:vpc/subnet:Subnet": "network",
  "volcengine:vpc/securityGroup:SecurityGroup": "network",
  "volcengine:vpc/securityGroupRule:SecurityGroupRule": "network",
  "volcengine:eip/address:Address": "network",
  "volcengine:eip/associate:Associate": "network",
  "volcengine:ebs/volume:Volume": "storage",
  "volcengine:ebs/volumeAttach:VolumeAttach": "storage",
  "volcengine:ecs/instance:Instance": "compute",
} satisfies Record<string, Category>;

export type ResourceType = keyof typeof CATEGORY_OF;

export const RESOURCE_CATEGORIES: ReadonlyMap<string, Category> = new Map(Object.entries(CATEGORY_OF));

/** These hold users' work, so a destroy asks about them separately. They must depend on no other resource. */
export const KEEPABLE_TYPES: string[] = [
  "alicloud:nas/fileSystem:FileSystem",
  "volcengine:ebs/volume:Volume",
] satisfies ResourceType[];
