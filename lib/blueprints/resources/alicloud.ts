import type * as alicloud from "@pulumi/alicloud";
import { declarer } from "./declare";

// The provider updates a VPC's range in place, which the cloud refuses once a vSwitch falls outside it.
export const vpc = declarer<alicloud.vpc.NetworkArgs>("alicloud:vpc/network:Network", {
  replaceOnChanges: ["cidrBlock"],
});

// Two vSwitches in one VPC cannot overlap, so the old one has to go first.
export const vswitch = declarer<alicloud.vpc.SwitchArgs>("alicloud:vpc/switch:Switch", {
  deleteBeforeReplace: true,
});

export const securityGroup = declarer<alicloud.ecs.SecurityGroupArgs>(
  "alicloud:ecs/securityGroup:SecurityGroup",
);

export const securityGroupRule = declarer<alicloud.ecs.SecurityGroupRuleArgs>(
  "alicloud:ecs/securityGroupRule:SecurityGroupRule",
);

export const fileSystem = declarer<alicloud.nas.FileSystemArgs>("alicloud:nas/fileSystem:FileSystem");

export const mountTarget = declarer<alicloud.nas.MountTargetArgs>("alicloud:nas/mountTarget:MountTarget");

export const ehpcCluster = declarer<alicloud.ehpc.ClusterArgs>("alicloud:ehpc/cluster:Cluster", {
  secretInputs: ["password"],
  customTimeouts: { create: "90m" },
});

export const ehpcClusterV2 = declarer<alicloud.ehpc.ClusterV2Args>("alicloud:ehpc/clusterV2:ClusterV2", {
  secretInputs: ["clusterCredentials"],
  // The provider waits 8 minutes, which is less than a cluster can take.
  customTimeouts: { create: "90m", delete: "30m" },
});

// The names of queues, Kubernetes clusters and node pools are unique, so the old one has to go first.
export const ehpcQueue = declarer<alicloud.ehpc.QueueArgs>("alicloud:ehpc/queue:Queue", {
  deleteBeforeReplace: true,
});

export const managedKubernetes = declarer<alicloud.cs.ManagedKubernetesArgs>(
  "alicloud:cs/managedKubernetes:ManagedKubernetes",
  { deleteBeforeReplace: true },
);

export const dedicatedKubernetes = declarer<alicloud.cs.KubernetesArgs>("alicloud:cs/kubernetes:Kubernetes", {
  deleteBeforeReplace: true,
  secretInputs: ["password"],
});

export const nodePool = declarer<alicloud.cs.NodePoolArgs>("alicloud:cs/nodePool:NodePool", {
  deleteBeforeReplace: true,
  secretInputs: ["password", "kmsEncryptedPassword"],
});

export const kubernetesAddon = declarer<alicloud.cs.KubernetesAddonArgs>(
  "alicloud:cs/kubernetesAddon:KubernetesAddon",
);
