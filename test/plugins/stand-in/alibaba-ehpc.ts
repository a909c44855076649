import { groupBy, mapValues, omit, pick } from "es-toolkit";
import { Refusal, refuseIf } from "@/lib/sandbox/refusal";
import { type Kind, newId, patch } from "./account";
import { RESOURCE_GROUP, SWITCH } from "./alibaba-network";

// From the models of the SDKs ehpc-20180412 and ehpc-20240730. A reply has only what its model has.

const CLUSTER_V1: Kind = { missing: ["ClusterNotFound", 404], name: "Name", forNewNodes: /^Image/ };
const CLUSTER: Kind = {
  missing: ["ClusterNotFound", 404],
  name: "ClusterName",
  forNewNodes: /^ClusterCustomConfiguration/,
};
const QUEUE: Kind = {
  missing: ["InvalidParams", 400],
  forNewNodes: /^(ComputeNodes|VSwitchIds|InterConnect|Hostname)/,
};

const words = (text) => text.split(/\s+/);

const V1_CHANGEABLE = words("Name Description ImageId ImageOwnerAlias");
const V1_SHOWN =
  words(`AccountType ClientVersion DeployMode OsTag KeyPairName EcsChargeType RemoteDirectory SccClusterId
  SchedulerType SecurityGroupId VSwitchId VpcId VolumeId VolumeMountpoint VolumeProtocol VolumeType`);

export const EHPC_V1 = {
  CreateCluster(input, account) {
    account.get(SWITCH, input.VSwitchId);
    const Id = newId("ehpc-hz-");
    const roles = input.DeployMode === "Tiny" ? omit(input.EcsOrder, ["Login"]) : input.EcsOrder;
    account.add(CLUSTER_V1, Id, {
      Id,
      Status: "running",
      ClientVersion: "1.0.80",
      ImageId: "centos_7_9_x64_20G_alibase_20240628.vhd",
      RemoteDirectory: "/",
      ...pick(input, [...V1_CHANGEABLE, ...V1_SHOWN]),
      HaEnable: input.HaEnable === "true",
      EcsInfo: mapValues(roles, ({ Count, InstanceType }) => ({ Count: Number(Count), InstanceType })),
      Applications: { ApplicationInfo: input.Application ?? [] },
      PostInstallScripts: { PostInstallScriptInfo: input.PostInstallScript ?? [] },
    });
    return { ClusterId: Id, TaskId: newId("") };
  },
  DescribeCluster: ({ ClusterId }, account) => ({ ClusterInfo: account.get(CLUSTER_V1, ClusterId) }),
  ModifyClusterAttributes: (input, account) =>
    void patch(account.get(CLUSTER_V1, input.ClusterId), pick(input, V1_CHANGEABLE)),
  DeleteCluster: ({ ClusterId }, account) => account.remove(CLUSTER_V1, ClusterId),
  ListClusters(_input, account) {
    const clusters = account.all(CLUSTER_V1);
    return { Clusters: { ClusterInfoSimple: clusters }, TotalCount: clusters.length };
  },
};

/** Numbers, truth values and objects all come as JSON. */
const V2_JSON = words(`MaxCount MaxCoreCount GrowInterval IdleInterval EnableScaleOut EnableScaleIn
  ClusterCustomConfiguration MonitorSpec SchedulerSpec`);
const V2_TEXT = words(`ClusterName ClientVersion ClusterCategory ClusterMode ClusterVpcId ClusterVSwitchId
  SecurityGroupId ResourceGroupId`);

const settingsIn = (input) => ({
  ...pick(input, V2_TEXT),
  ...mapValues(pick(input, V2_JSON), (text) => JSON.parse(text)),
  DeleteProtection: input.DeletionProtection,
});

function managerIn(input) {
  const { ManagerNode, Scheduler, ...services } = JSON.parse(input.Manager);
  const { EnableHT: EnableHt, ...node } = ManagerNode;
  return {
    ...services,
    ManagerNode: { ...node, EnableHt, InstanceId: newId("i-") },
    Scheduler: { ...Scheduler, Type: Scheduler.Type === "SLURM" ? "slurm22" : Scheduler.Type },
  };
}

/** E-HPC keeps a cluster's `/home` and `/opt` in a folder of its own. */
function storagesIn(input, id) {
  const mounts = groupBy(JSON.parse(input.SharedStorages), ({ FileSystemId }) => FileSystemId);
  return Object.entries(mounts).map(([FileSystemId, rows]) => ({
    FileSystemId,
    MountInfo: rows.map(
      ({ MountDirectory, MountOptions, MountTargetDomain, NASDirectory, ProtocolType }) => ({
        MountDirectory,
        MountOptions,
        ProtocolType,
        MountTarget: MountTargetDomain,
        StorageDirectory:
          NASDirectory + (["/home", "/opt"].includes(MountDirectory) ? `/${id}${MountDirectory}` : ""),
      }),
    ),
  }));
}

const queueOf = (account, ClusterId, name) =>
  account.get(CLUSTER, ClusterId) && account.get(QUEUE, `${ClusterId}:${name}`);

export const EHPC_V2 = {
  CreateCluster(input, account) {
    account.get(SWITCH, input.ClusterVSwitchId);
    const ClusterId = newId("ehpc-hz-");
    const defaults = {
      ClusterId,
      ClusterStatus: "running",
      EhpcVersion: "2.0.0",
      ClientVersion: "2.0.47",
      ClusterCategory: "Standard",
      ClusterMode: "Integrated",
      ResourceGroupId: RESOURCE_GROUP,
      DeleteProtection: "false",
      Manager: managerIn(input),
      SharedStorages: storagesIn(input, ClusterId),
    };
    account.add(CLUSTER, ClusterId, patch(defaults, settingsIn(input)));
    return { ClusterId, TaskId: newId(""), Success: true };
  },
  GetCluster({ ClusterId }, account) {
    const { MaxCount, MaxCoreCount, ...cluster } = omit(account.get(CLUSTER, ClusterId), ["SharedStorages"]);
    return { ...cluster, MaxCount: String(MaxCount ?? 1000), MaxCoreCount: String(MaxCoreCount ?? 10_000) };
  },
  ListSharedStorages: ({ ClusterId }, account) => pick(account.get(CLUSTER, ClusterId), ["SharedStorages"]),
  ListClusters(_input, account) {
    const Clusters = account
      .all(CLUSTER)
      .map((one) => pick(one, ["ClusterId", "ClusterName", "EhpcVersion"]));
    return { Clusters, TotalCount: Clusters.length };
  },
  UpdateCluster: (input, account) => void patch(account.get(CLUSTER, input.ClusterId), settingsIn(input)),
  DeleteCluster({ ClusterId }, account) {
    if (account.get(CLUSTER, ClusterId).DeleteProtection === "true")
      throw new Refusal("OperationDenied.DeletionProtection", "The cluster is protected.");
    account.remove(CLUSTER, ClusterId);
  },
  CreateQueue({ ClusterId, Queue }, account) {
    account.get(CLUSTER, ClusterId);
    const queue = { InterConnect: "vpc", InitialCount: 0, ...JSON.parse(Queue) };
    refuseIf(queue.MinCount > queue.MaxCount, "InvalidParams", "MinCount is above MaxCount.");
    return { Name: account.add(QUEUE, `${ClusterId}:${queue.QueueName}`, queue, ClusterId).QueueName };
  },
  GetQueue: ({ ClusterId, QueueName }, account) => ({ Queue: queueOf(account, ClusterId, QueueName) }),
  ListQueues: ({ ClusterId }, account) =>
    account.get(CLUSTER, ClusterId) && { Queues: account.all(QUEUE, ClusterId) },
  UpdateQueue({ ClusterId, Queue }, account) {
    const changes = JSON.parse(Queue);
    patch(queueOf(account, ClusterId, changes.QueueName), changes);
  },
  DeleteQueues({ ClusterId, QueueNames }, account) {
    account.get(CLUSTER, ClusterId);
    for (const name of Array.isArray(QueueNames) ? QueueNames : JSON.parse(QueueNames))
      account.remove(QUEUE, `${ClusterId}:${name}`);
  },
  ListNodes: ({ ClusterId }, account) => account.get(CLUSTER, ClusterId) && { Nodes: [], TotalCount: 0 },
};
