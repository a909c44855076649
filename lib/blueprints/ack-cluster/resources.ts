import type * as alicloud from "@pulumi/alicloud";
import { named, resourceType } from "../resource-type";

// Cluster names are unique, so a replacement must delete the old cluster first.
export const managedKubernetes = resourceType<alicloud.cs.ManagedKubernetesArgs>(
  "alicloud:cs/managedKubernetes:ManagedKubernetes",
  { category: "compute", find: named("ackClusters", "name"), options: { deleteBeforeReplace: true } },
);

export const dedicatedKubernetes = resourceType<alicloud.cs.KubernetesArgs>(
  "alicloud:cs/kubernetes:Kubernetes",
  {
    category: "compute",
    find: named("ackClusters", "name"),
    options: { deleteBeforeReplace: true, secretInputs: ["password"] },
  },
);

export const kubernetesAddon = resourceType<alicloud.cs.KubernetesAddonArgs>(
  "alicloud:cs/kubernetesAddon:KubernetesAddon",
  { category: "software", preparation: "uninstall", find: ({ clusterId, name }) => [`${clusterId}:${name}`] },
);
