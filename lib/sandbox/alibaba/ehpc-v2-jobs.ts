import { difference, range } from "es-toolkit";
import * as z from "zod";
import { type JsonObject, objectOrEmpty, objectsIn } from "@/lib/platform/json";
import { type Action, jsonParam, listByNumber, type Params, required } from "../action";
import { release } from "../fleet/machines";
import { idFrom } from "../noise";
import { Refusal, refuseIf } from "../refusal";
import type { Place, Resource } from "../tenant";
import { validateLogin } from "./ehpc";
import { describeNode, timesOf } from "./ehpc-jobs";
import { EHPC_CLUSTER_V2, findQueue } from "./ehpc-v2";
import { instanceType } from "./market";
import { BatchCluster, hostNameOf, type SandboxJob } from "./scheduler";

const Filter = z
  .object({ JobStatus: z.enum(["all", "finished", "notfinish"]), CreateTimeStart: z.string() })
  .partial();
const JobSpec = z.object({
  CommandLine: z.string().regex(/^(-- )?\//),
  JobQueue: z.string(),
  RunasUser: z.string(),
  Resources: z.object({ Cores: z.int(), Nodes: z.int() }),
});
const NewUsers = z
  .array(
    z.object({
      UserName: z.string().regex(/^[a-z][a-z\d.]{0,29}$/i),
      Password: z.string().min(6).max(30),
      Group: z.enum(["users", "wheel"]),
    }),
  )
  .max(20);
const Names = z.array(z.string());

function clusterOf(params: Params, place: Place): BatchCluster {
  return new BatchCluster(place, required(params, "ClusterId"), EHPC_CLUSTER_V2);
}

function describeJob(job: SandboxJob, slurm: boolean): JsonObject {
  const { id, machines, startedAt, endedAt, failed } = job;
  const words = slurm
    ? ["Pending", "Running", "Completed", "Failed"]
    : ["QUEUED", "RUNNING", "FINISHED", "FAILED"];
  const numbers = machines.map((machine) => hostNameOf(machine).replace("compute", ""));
  return {
    JobName: job.name,
    JobSpec: {
      Id: slurm ? String(id) : `${id}.manager`,
      JobQueue: job.queue,
      RunasUser: job.user,
      State: words[endedAt ? 2 + Number(failed ?? false) : Number(Boolean(startedAt))],
      ...timesOf(job),
      NodeList: startedAt ? `compute[${numbers.join()}]` : "",
      Resources: { Cores: String(job.nodes * job.coresPerNode), Nodes: String(job.nodes) },
    },
  };
}

function describeQueue({ properties: queue }: Resource): JsonObject {
  return {
    QueueName: queue.queueName,
    MinCount: queue.minCount,
    MaxCount: queue.maxCount,
    VSwitchIds: queue.vswitchIds,
    ComputeNodes: objectsIn(queue.computeNodes).map((node) => ({
      InstanceType: node.instanceType,
      InstanceChargeType: node.instanceChargeType,
      Period: node.period,
      PeriodUnit: node.periodUnit,
      SpotStrategy: node.spotStrategy,
    })),
  };
}

function isSlurm({ resource }: BatchCluster): boolean {
  return objectOrEmpty(objectOrEmpty(resource.properties.manager).scheduler).type === "SLURM";
}

export const EHPC_V2_JOB_ACTIONS: Record<string, Action> = {
  ListJobs: listByNumber(50, ["Jobs"], (params, place) => {
    const cluster = clusterOf(params, place);
    const { JobStatus, CreateTimeStart } = jsonParam({ JobFilter: "{}", ...params }, "JobFilter", Filter);
    const slurm = isSlurm(cluster);
    return cluster.jobs(JobStatus, CreateTimeStart).map((job) => describeJob(job, slurm));
  }),

  GetJobLog(params, place) {
    const { stdout, stderr } = clusterOf(params, place).log(params, 10_240);
    return { Success: "true", StdoutLog: stdout, StderrLog: stderr };
  },

  CreateJob(params, place) {
    const cluster = clusterOf(params, place);
    const { CommandLine, JobQueue, RunasUser, Resources } = jsonParam(params, "JobSpec", JobSpec);
    const packed = /echo (\S+) \| base64 -d/.exec(CommandLine)?.[1];
    const script = packed ? Buffer.from(packed, "base64").toString() : CommandLine.replace(/^-- \/bin\//, "");
    const id = cluster.submit({
      name: required(params, "JobName"),
      user: RunasUser,
      queue: JobQueue,
      script,
      nodes: Resources.Nodes,
      coresPerNode: Resources.Cores,
    });
    return { Success: "true", JobId: isSlurm(cluster) ? `Submitted batch job ${id}\n` : `${id}.manager\n` };
  },

  StopJobs(params, place) {
    for (const id of jsonParam(params, "JobIds", Names)) clusterOf(params, place).stop(id);
    return { Success: "true" };
  },

  ListNodes: listByNumber(100, ["Nodes"], (params, place) => {
    const cluster = clusterOf(params, place);
    return cluster
      .nodes()
      .filter(({ pool }) => !params.QueueNames || jsonParam(params, "QueueNames", Names).includes(pool))
      .map((node) => ({
        ...describeNode(node),
        Status: cluster.isBooting(node) ? "initing" : "running",
        Hostname: hostNameOf(node.id),
        QueueName: node.pool,
        InstanceType: node.type.id,
      }));
  }),

  CreateNodes(params, place) {
    const count = Number(required(params, "Count"));
    refuseIf(!(count >= 1 && count <= 99), "InvalidParams", "Count must be 1 to 99.");
    instanceType(jsonParam(params, "ComputeNode", z.object({ InstanceType: z.string() })).InstanceType);
    if (place.tenant.consumeFault("outOfStock"))
      throw new Refusal("OperationDenied.NoStock", "The type is sold out.", 403);
    const cluster = clusterOf(params, place);
    const nodeIds = (): string[] => cluster.nodes().map(({ id }) => id);
    const before = nodeIds();
    place.tenant.startTask(() => cluster.resize(required(params, "QueueName"), count, true));
    const started = difference(nodeIds(), before);
    // The ids are given before the nodes exist, so also for those that never will.
    const InstanceIds = range(count).map((index) => started[index] ?? idFrom("i-", crypto.randomUUID()));
    return { Success: true, InstanceIds };
  },

  DeleteNodes(params, place) {
    const cluster = clusterOf(params, place);
    const ids = jsonParam(params, "InstanceIds", Names);
    const nodes = cluster.nodes().filter(({ id }) => ids.includes(id));
    for (const { id, billing } of nodes)
      refuseIf(
        billing === "subscription",
        "InvalidOperation.PrePaid",
        `${id} is a subscription that has not ended.`,
      );
    const TaskId = place.tenant.startTask(() => {
      for (const { pool } of nodes) cluster.resize(pool, -1);
      release(place, nodes);
    });
    return { Success: true, TaskId };
  },

  ListQueues: (params, place) => ({ Queues: clusterOf(params, place).queues.map(describeQueue) }),

  GetQueue(params, place) {
    const queue = findQueue(place, clusterOf(params, place).id, required(params, "QueueName"));
    const { interConnect, hostnamePrefix, hostnameSuffix } = queue.properties;
    return {
      Queue: {
        ...describeQueue(queue),
        InterConnect: String(interConnect ?? "vpc").toLowerCase(),
        HostnamePrefix: hostnamePrefix,
        HostnameSuffix: hostnameSuffix,
        RamRole: "AliyunECSInstanceForEHPCRole",
      },
    };
  },

  ListUsers: listByNumber(50, ["Users", "UserInfo"], (params, place) =>
    clusterOf(params, place).users.map(({ name, group }) => ({ UserName: name, Group: group })),
  ),

  CreateUsers(params, place) {
    for (const { UserName, Password, Group } of jsonParam(params, "User", NewUsers)) {
      validateLogin(undefined, Password);
      clusterOf(params, place).addUser(UserName, Group);
    }
    return {};
  },

  DeleteUsers(params, place) {
    for (const { UserName } of jsonParam(params, "User", z.array(z.object({ UserName: z.string() }))))
      clusterOf(params, place).removeUser(UserName);
    return {};
  },
};
