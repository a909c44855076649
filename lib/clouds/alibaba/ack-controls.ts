import { compact } from "es-toolkit";
import { ONCE, pathSafe } from "../calls";
import type { CloudTask, ControlPlane, WorkerNode } from "../controls";
import type { NodePool, WritableControls } from "../writer";
import { ackUpgrades, upgradeCheckOf } from "./ack-upgrades";
import type { AlibabaApi } from "./api";
import { ackCluster, ackNodes, ackPools, apiServerOf, upgradesOf } from "./kubernetes";
import { sdks } from "./sdks";

const STATES: Record<string, WorkerNode["state"]> = {
  pending: "starting",
  starting: "starting",
  initial: "starting",
  stopping: "stopping",
  removing: "stopping",
  stopped: "stopped",
};

async function controlPlaneOf(api: AlibabaApi, clusterId: string): Promise<ControlPlane> {
  const { currentVersion: version = "", clusterType = "" } = (await ackCluster(api, clusterId)) ?? {};
  const pools = await ackPools(api, clusterId);
  return {
    version,
    upgrades: await upgradesOf(api, clusterType, version),
    pools: pools.map(({ nodepoolInfo, scalingGroup }) => ({
      id: nodepoolInfo?.nodepoolId ?? "",
      name: nodepoolInfo?.name ?? "",
      image: scalingGroup?.imageId || (scalingGroup?.imageType ?? ""),
    })),
  };
}

function poolOf(api: AlibabaApi, clusterId: string, poolId: string): NodePool {
  return {
    async remove(instanceIds) {
      // Slipway has already drained the nodes.
      const request = new sdks.cs.RemoveNodePoolNodesRequest({
        instanceIds,
        drainNode: false,
        releaseNode: true,
      });
      const body = await api.call(sdks.cs, (cs) => cs.removeNodePoolNodes(clusterId, poolId, request), ONCE);
      return body?.taskId;
    },
    async resize(desiredSize) {
      const request = new sdks.cs.ModifyClusterNodePoolRequest({
        scalingGroup: new sdks.cs.ModifyClusterNodePoolRequestScalingGroup({ desiredSize }),
      });
      const body = await api.call(sdks.cs, (cs) => cs.modifyClusterNodePool(clusterId, poolId, request));
      return body?.taskId;
    },
    async setLimits(minInstances, maxInstances) {
      const request = new sdks.cs.ModifyClusterNodePoolRequest({
        autoScaling: new sdks.cs.ModifyClusterNodePoolRequestAutoScaling({
          enable: true,
          minInstances,
          maxInstances,
        }),
      });
      const body = await api.call(sdks.cs, (cs) => cs.modifyClusterNodePool(clusterId, poolId, request));
      return body?.taskId;
    },
  };
}

/** ACK's API reference says `fail`, and the provider also expects `failed`. */
const TASK_STATES: Record<string, CloudTask["state"]> = {
  success: "succeeded",
  fail: "failed",
  failed: "failed",
  canceled: "failed",
};

export async function taskOf(api: AlibabaApi, id: string): Promise<CloudTask> {
  const { state = "", error } = (await api.call(sdks.cs, (cs) => cs.describeTaskInfo(pathSafe(id)))) ?? {};
  return {
    state: TASK_STATES[state] ?? "running",
    message: compact([error?.code, error?.message]).join(": ") || state,
  };
}

/** `id` is a cluster's id, or a pool's in the provider's form, `cluster:pool`. */
export function ackControls(api: AlibabaApi, id: string): WritableControls {
  const [clusterId = "", poolId] = id.split(":").map(pathSafe);

  return {
    nodes: async () =>
      (await ackNodes(api, clusterId, poolId)).map(({ instanceId = "", state = "", ...node }) => ({
        id: instanceId,
        name: node.nodeName || instanceId,
        state: STATES[state] ?? (node.nodeStatus === "Ready" ? "up" : "down"),
        instanceType: node.instanceType,
        startedAt: new Date(node.creationTime || 0).toISOString(),
        group: node.nodepoolId,
        image: node.imageId,
        prepaid: node.instanceChargeType === "PrePaid",
      })),
    kubernetes: apiServerOf(api, clusterId),
    controlPlane: () => controlPlaneOf(api, clusterId),
    task: (taskId) => taskOf(api, taskId),
    upgradeCheck: (checkId) => upgradeCheckOf(api, clusterId, checkId),
    upgrades: ackUpgrades(api, clusterId),
    pool: poolId ? poolOf(api, clusterId, poolId) : undefined,
  };
}
