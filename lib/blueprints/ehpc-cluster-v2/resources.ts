import type * as alicloud from "@pulumi/alicloud";
import { named, resourceType } from "../resource-type";

export const ehpcClusterV2 = resourceType<alicloud.ehpc.ClusterV2Args>("alicloud:ehpc/clusterV2:ClusterV2", {
  category: "compute",
  find: named("ehpcV2Clusters", "clusterName"),
  options: {
    secretInputs: ["clusterCredentials"],
    // The provider waits 8 minutes, which is less than a cluster can take.
    customTimeouts: { create: "90m", delete: "30m" },
  },
});

// Queue names are unique, so a replacement must delete the old queue first.
export const ehpcQueue = resourceType<alicloud.ehpc.QueueArgs>("alicloud:ehpc/queue:Queue", {
  category: "compute",
  preparation: "empty",
  find: named("ehpcQueues", "queueName", "clusterId"),
  options: { deleteBeforeReplace: true },
});
