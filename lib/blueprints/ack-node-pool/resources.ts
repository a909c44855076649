import type * as alicloud from "@pulumi/alicloud";
import { named, resourceType } from "../resource-type";

// The names of pools are unique, so the old one has to go first.
export const nodePool = resourceType<alicloud.cs.NodePoolArgs>("alicloud:cs/nodePool:NodePool", {
  category: "compute",
  find: named("ackNodePools", "nodePoolName", "clusterId"),
  options: { deleteBeforeReplace: true, secretInputs: ["password", "kmsEncryptedPassword"] },
});
