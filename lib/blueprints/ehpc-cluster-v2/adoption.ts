import { omit } from "es-toolkit";
import { objectOrEmpty, objectsIn } from "@/lib/platform/json";
import { fieldsOf } from "@/lib/spec/field";
import { fromProvider, groupFromProvider } from "@/lib/spec/wire";
import type { Adoption } from "../blueprint";
import { existingNetwork } from "../shared/network";
import { queue, schema } from "./spec";

export const adoption: Adoption = {
  list: "ehpcV2Clusters",
  async resources({ value: clusterId }, catalog) {
    const queues = await catalog.list({ list: "ehpcQueues", params: { clusterId } });
    return [
      { name: "cluster", type: "alicloud:ehpc/clusterV2:ClusterV2", id: clusterId },
      ...queues.map(({ value, label }) => ({
        name: `queue-${label}`,
        type: "alicloud:ehpc/queue:Queue",
        id: value,
      })),
    ];
  },
  async spec(cluster, queues, catalog) {
    const manager = objectOrEmpty(cluster.manager);
    const mounts = objectsIn(cluster.sharedStorages);
    const [home = {}] = mounts;
    const sharedStorages = mounts.map((mount) =>
      mount.mountTargetDomain === home.mountTargetDomain
        ? omit(mount, ["fileSystemId", "mountTargetDomain", "protocolType"])
        : mount,
    );
    return {
      ...fromProvider(fieldsOf(schema.shape), {
        ...manager,
        sharedStorages,
        imageId: objectOrEmpty(manager.managerNode).imageId,
      }),
      ...(await existingNetwork(cluster.clusterVpcId, cluster.clusterVswitchId, catalog)),
      volumeSource: "existing",
      volumeId: home.fileSystemId,
      volumeMountpoint: home.mountTargetDomain,
      volumeProtocol: home.protocolType,
      queues: queues.map((properties) => groupFromProvider(queue, properties) ?? {}),
    };
  },
};
