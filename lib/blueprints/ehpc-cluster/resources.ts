import type * as alicloud from "@pulumi/alicloud";
import { named, resourceType } from "../resource-type";

export const ehpcCluster = resourceType<alicloud.ehpc.ClusterArgs>("alicloud:ehpc/cluster:Cluster", {
  category: "compute",
  find: named("ehpcClusters", "clusterName"),
  options: { secretInputs: ["password"], customTimeouts: { create: "90m" } },
});
