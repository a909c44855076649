import * as z from "zod";
import { allPages, ONCE } from "../calls";
import type { WritableControls } from "../writer";
import type { AlibabaApi, RpcCall } from "./api";
import {
  Count,
  Done,
  jobLists,
  jobOf,
  JOBS_PER_PAGE,
  LISTED,
  Log,
  NODE_STATES,
  Submitted,
  Text,
  wallTime,
} from "./ehpc-jobs";
import { callEhpc, computeNodesOf } from "./ehpc-v2";
import { orderEhpcV2Nodes } from "./ehpc-v2-order";

const Job = z
  .object({
    JobName: Text,
    JobSpec: z.object({
      Id: z.string(),
      JobQueue: Text,
      RunasUser: Text,
      Resources: z.object({ Cores: Count }).optional(),
      ...LISTED,
    }),
  })
  .transform(({ JobName, JobSpec: spec }) =>
    jobOf({
      ...spec,
      number: spec.Id,
      name: JobName,
      user: spec.RunasUser,
      queue: spec.JobQueue,
      cores: spec.Resources?.Cores ?? 0,
    }),
  );
const Jobs = Done.extend({ Jobs: z.array(Job).default([]) });
const Queue = z.object({
  QueueName: z.string(),
  MinCount: z.number().optional(),
  MaxCount: z.number().optional(),
});
const Users = z.object({
  TotalCount: Count,
  Users: z.object({ UserInfo: z.array(z.object({ UserName: Text, Group: Text })).default([]) }).optional(),
});

export function ehpcV2Controls(api: AlibabaApi, ClusterId: string): WritableControls {
  const ask = <T>(
    action: string,
    query: RpcCall<T>["query"],
    response: z.ZodType<T>,
    more?: Pick<RpcCall<T>, "method" | "options">,
  ): Promise<T> => callEhpc(api, action, { ClusterId, ...query }, response, more);
  const change = async (
    action: string,
    query: RpcCall<unknown>["query"],
    method: "GET" | "POST" = "POST",
  ): Promise<void> => void (await ask(action, query, Done, { method, options: ONCE }));
  const queues = async (): Promise<z.infer<typeof Queue>[]> =>
    (await ask("ListQueues", {}, z.object({ Queues: z.array(Queue).default([]) }))).Queues;

  return {
    nodes: async () =>
      (await computeNodesOf(api, ClusterId)).map((node) => ({
        id: node.Id,
        name: node.Hostname ?? node.Id,
        state: NODE_STATES[node.Status ?? ""] ?? "down",
        instanceType: node.InstanceType,
        startedAt: new Date(node.AddTime ?? 0).toISOString(),
        group: node.QueueName,
        cores: node.TotalResources?.Cpu,
      })),
    scheduler: {
      gaps: ["exitCodes", "directives"],
      ...jobLists(async (JobStatus, PageNumber, CreateTimeStart) => {
        const JobFilter = JSON.stringify({ JobStatus, CreateTimeStart, SortBy: { SubmitOrder: "asc" } });
        return (await ask("ListJobs", { JobFilter, PageNumber, PageSize: JOBS_PER_PAGE }, Jobs)).Jobs;
      }),
      queues: async () =>
        (await queues()).map(({ QueueName, MinCount, MaxCount }) => ({
          name: QueueName,
          least: MinCount,
          most: MaxCount,
        })),
      users: () =>
        allPages(async (PageNumber) => {
          const page = await ask("ListUsers", { PageNumber, PageSize: 50 }, Users, { method: "GET" });
          return {
            items: page.Users?.UserInfo.map(({ UserName, Group }) => ({
              name: UserName,
              sudo: Group === "wheel",
            })),
            total: page.TotalCount,
          };
        }),
      async output({ number: JobId }, { offset: Offset, size: Size }) {
        const logs = await ask(
          "GetJobLog",
          { JobId, LogType: "all", Offset, Size },
          Done.extend({ StdoutLog: Log, StderrLog: Log }),
        );
        return { stdout: logs.StdoutLog, stderr: logs.StderrLog };
      },
      submit({ name: JobName, script, user, password, queue, nodes, coresPerNode, minutes }) {
        // This version uploads no file. In base64, nothing of the script is read by the shell that submits it.
        const unpack = `echo ${Buffer.from(script).toString("base64")} | base64 -d`;
        const JobSpec = JSON.stringify({
          CommandLine: `-- /bin/bash -c 'exec bash <(${unpack})'`,
          JobQueue: queue,
          RunasUser: user,
          RunasUserPassword: password,
          Resources: { Nodes: nodes, Cores: coresPerNode },
          WallTime: wallTime(minutes),
        });
        return ask("CreateJob", { JobName, JobSpec }, Submitted, { options: ONCE });
      },
      cancel: (numbers) => change("StopJobs", { JobIds: JSON.stringify(numbers) }),
      orderNodes: (queue) => orderEhpcV2Nodes(api, ClusterId, queue),
      // It answers with a task, but this version has no call that reports on one.
      removeNode: (id) => change("DeleteNodes", { InstanceIds: JSON.stringify([id]) }).then(() => undefined),
      addUser: ({ name, password, sudo }) =>
        change("CreateUsers", {
          User: JSON.stringify([{ UserName: name, Password: password, Group: sudo ? "wheel" : "users" }]),
        }),
      removeUser: (UserName) => change("DeleteUsers", { User: JSON.stringify([{ UserName }]) }, "GET"),
    },
  };
}
