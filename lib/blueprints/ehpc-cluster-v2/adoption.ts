import { omit } from "es-toolkit";
import { type Json, type JsonObject, objectOrEmpty, objectsIn } from "@/lib/platform/json";
import { fieldsOf } from "@/lib/spec/field";
import { fromProvider } from "@/lib/spec/wire";
import type { Adoption } from "../blueprint";
import { existingNetwork } from "../shared/network";
import { ehpcClusterV2, ehpcQueue } from "./resources";
import { queue, schema } from "./spec";

/** The first mount names the cluster's own file system, so other mounts of it need not name it again. */
export function homeStorageOf(sharedStorages: Json | undefined): JsonObject {
  const mounts = objectsIn(sharedStorages);
  const [home = {}] = mounts;
  return {
    volumeSource: "existing",
    volumeId: home.fileSystemId,
    volumeMountpoint: home.mountTargetDomain,
    volumeProtocol: home.protocolType,
    sharedStorages: mounts.map((mount) =>
      mount.mountTargetDomain === home.mountTargetDomain
        ? omit(mount, ["fileSystemId", "mountTargetDomain", "protocolType"])
        : mount,
    ),
  };
}

export const adoption: Adoption = {
  list: "ehpcV2Clusters",
  async resources({ value: clusterId }, catalog) {
    const queues = await catalog.list({ list: "ehpcQueues", params: { clusterId } });
    return [
      { name: "cluster", type: ehpcClusterV2.type, id: clusterId },
      ...queues.map(({ value, label }) => ({ name: `queue-${label}`, type: ehpcQueue.type, id: value })),
    ];
  },
  async spec(cluster, queues, catalog) {
    const manager = objectOrEmpty(cluster.manager);
    const { sharedStorages, ...volume } = homeStorageOf(cluster.sharedStorages);
    return {
      ...fromProvider(fieldsOf(schema.shape), {
        ...manager,
        sharedStorages,
        imageId: objectOrEmpty(manager.managerNode).imageId,
      }),
      ...(await existingNetwork(cluster.clusterVpcId, cluster.clusterVswitchId, catalog)),
      ...volume,
      queues: queues.map((properties) => fromProvider(fieldsOf(queue.shape), properties)),
    };
  },
};
