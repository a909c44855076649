import type * as alicloud from "@pulumi/alicloud";
import { named, resourceType } from "../resource-type";

// Pool names are unique, so a replacement must delete the old pool first.
export const nodePool = resourceType<alicloud.cs.NodePoolArgs>("alicloud:cs/nodePool:NodePool", {
  category: "compute",
  find: named("ackNodePools", "nodePoolName", "clusterId"),
  options: { deleteBeforeReplace: true, secretInputs: ["password", "kmsEncryptedPassword"] },
});
