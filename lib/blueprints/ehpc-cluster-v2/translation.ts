import { isEqual, omit } from "es-toolkit";
import { castArray } from "es-toolkit/compat";
import { isObject, type JsonObject, objectOrEmpty } from "@/lib/platform/json";
import type { Translation } from "../blueprint";
import { impliedLogin } from "../shared/login";
import { ALIBABA_NETWORK, FILE_SYSTEM, impliedNetwork, impliedStorage } from "../shared/own-network";
import { homeStorageOf } from "./adoption";

/** A queue is in its cluster's vSwitch unless it names another. */
function inClusterSwitch({ queues, vswitchId = null }: JsonObject): JsonObject {
  if (!Array.isArray(queues)) return {};
  return {
    queues: queues.map((queue) =>
      isObject(queue) && isEqual(queue.vswitchIds, [vswitchId]) ? omit(queue, ["vswitchIds"]) : queue,
    ),
  };
}

export const translation: Translation = {
  moves: {
    manager: (manager) => {
      const { manager_node: snake, managerNode = snake, ...others } = objectOrEmpty(castArray(manager)[0]);
      const [node] = castArray(managerNode);
      if (!isObject(node)) return { ...others, managerNode, imageId: node };
      const { image_id: image, imageId = image, ...machine } = node;
      return { ...others, managerNode: machine, imageId };
    },
    cluster_credentials: "",
    cluster_vpc_id: "vpcId",
    cluster_vswitch_id: "vswitchId",
  },
  // The provider documents the manager's defaults, and treats a queue's minimum of zero as unset.
  defaults: {
    "managerNode.periodUnit": "Month",
    "managerNode.autoRenewPeriod": 1,
    "queues.minCount": 0,
  },
  neighbours: [...Object.values(ALIBABA_NETWORK), FILE_SYSTEM],
  implied(values, _properties, neighbours) {
    const network = impliedNetwork(values, neighbours);
    const mounts = values.sharedStorages;
    const home = Array.isArray(mounts) && mounts.every(isObject) ? homeStorageOf(mounts) : undefined;
    return {
      ...impliedLogin(values),
      ...network,
      ...(network.vswitchCidr ? inClusterSwitch(values) : {}),
      ...(home && { ...home, ...impliedStorage(home, neighbours) }),
    };
  },
};
