import { uniqBy } from "es-toolkit";
import * as z from "zod";
import { allPages, ONCE } from "../calls";
import type { CloudQueue, CloudTask, WorkerNode } from "../controls";
import type { WritableControls } from "../writer";
import type { AlibabaApi, RpcCall } from "./api";
import { callEhpcV1 } from "./ehpc";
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
import { Accepted, orderEhpcNodes } from "./ehpc-order";

const Job = z
  .object({
    Id: z.string(),
    Name: Text,
    Owner: Text,
    Queue: Text,
    Resources: z.object({ Cores: Count }).optional(),
    ...LISTED,
  })
  .transform((job) =>
    jobOf({
      ...job,
      number: job.Id,
      name: job.Name,
      user: job.Owner.replace(/@.*/, ""),
      queue: job.Queue,
      cores: job.Resources?.Cores ?? 0,
    }),
  );
const Jobs = Done.extend({ Jobs: z.array(Job).default([]) });
const Queues = z.object({
  Queues: z.object({ QueueInfo: z.array(z.object({ QueueName: z.string(), Type: Text })) }),
});
const Node = z.object({
  Id: z.string(),
  HostName: Text,
  Status: Text,
  AddTime: z.string().optional(),
  TotalResources: z.object({ Cpu: z.number().optional() }).optional(),
});
const Nodes = z.object({ TotalCount: Count, Nodes: z.object({ NodeInfo: z.array(Node) }) });
const Users = z.object({
  TotalCount: Count,
  Users: z.object({ UserInfo: z.array(z.object({ Name: Text, Group: Text })) }),
});
const Tasks = z.object({ Tasks: z.array(z.object({ Status: Text, Errors: Text })).default([]) });
const TASK_STATES: Record<string, CloudTask["state"]> = {
  Success: "succeeded",
  Failed: "failed",
  PartialFail: "failed",
};

export function ehpcControls(api: AlibabaApi, ClusterId: string): WritableControls {
  const ask = <T>(
    action: string,
    query: RpcCall<T>["query"],
    response: z.ZodType<T>,
    options?: typeof ONCE,
  ): Promise<T> => callEhpcV1(api, action, { ClusterId, ...query }, response, options);
  const change = async (action: string, query: RpcCall<unknown>["query"]): Promise<void> =>
    void (await ask(action, query, Done, ONCE));

  const queues = async (): Promise<CloudQueue[]> =>
    (await ask("ListQueues", {}, Queues)).Queues.QueueInfo.filter(({ Type }) => Type !== "Router").map(
      ({ QueueName }) => ({ name: QueueName }),
    );

  // The list of all nodes does not name their queues.
  const nodesOf = ({ name: QueueName }: CloudQueue): Promise<WorkerNode[]> =>
    allPages(async (PageNumber) => {
      const page = await ask("ListNodesByQueue", { QueueName, PageNumber, PageSize: 50 }, Nodes);
      const items = page.Nodes.NodeInfo.map((node) => ({
        id: node.Id,
        name: node.HostName,
        state: NODE_STATES[node.Status] ?? "down",
        startedAt: new Date(node.AddTime ?? 0).toISOString(),
        group: QueueName,
        cores: node.TotalResources?.Cpu,
      }));
      return { items, total: page.TotalCount };
    });

  return {
    nodes: async () => uniqBy((await Promise.all((await queues()).map(nodesOf))).flat(), ({ id }) => id),
    async task(TaskId) {
      const { Status = "", Errors = "" } = (await ask("ListTasks", { TaskId }, Tasks)).Tasks[0] ?? {};
      return { state: TASK_STATES[Status] ?? "running", message: `${Status}: ${Errors}` };
    },
    scheduler: {
      gaps: ["queueLimits", "failures"],
      nameRule: { pattern: /^[a-z][a-z\d.]{5,}$/i, code: "firstEhpcName" },
      queues,
      ...jobLists(
        async (JobStatus, PageNumber, CreateTimeStart) =>
          (
            await ask(
              "ListJobsWithFilters",
              { JobStatus, CreateTimeStart, SubmitOrder: "asc", PageNumber, PageSize: JOBS_PER_PAGE },
              Jobs,
            )
          ).Jobs,
      ),
      users: () =>
        allPages(async (PageNumber) => {
          const page = await ask("ListUsers", { PageNumber, PageSize: 50 }, Users);
          return {
            items: page.Users.UserInfo.map(({ Name, Group }) => ({ name: Name, sudo: Group === "wheel" })),
            total: page.TotalCount,
          };
        }),
      async output({ number: JobId, hosts: [ExecHost] }, { offset: Offset, size: Size }) {
        const logs = await ask(
          "GetJobLog",
          { JobId, ExecHost, Offset, Size },
          z.object({ OutputLog: Log, ErrorLog: Log }),
        );
        return { stdout: logs.OutputLog, stderr: logs.ErrorLog };
      },
      async submit({
        name: Name,
        script,
        user: RunasUser,
        password: RunasUserPassword,
        queue,
        nodes,
        coresPerNode,
        minutes,
      }) {
        const TargetFile = `slipway-${crypto.randomUUID()}.sh`;
        const as = { RunasUser, RunasUserPassword };
        await change("CreateJobFile", { ...as, TargetFile, Content: Buffer.from(script).toString("base64") });
        const job = {
          Name,
          CommandLine: `./${TargetFile}`,
          JobQueue: queue,
          Node: nodes,
          Cpu: coresPerNode,
          ClockTime: wallTime(minutes),
        };
        return ask("SubmitJob", { ...as, ...job }, Submitted, ONCE);
      },
      cancel: (numbers) => change("StopJobs", { Jobs: JSON.stringify(numbers.map((Id) => ({ Id }))) }),
      orderNodes: (queue, template) => orderEhpcNodes(api, ClusterId, queue, template),
      removeNode: async (id) =>
        (await ask("DeleteNodes", { "Instance.1.Id": id, ReleaseInstance: "true" }, Accepted, ONCE)).TaskId,
      addUser: ({ name, password, sudo }) =>
        change("AddUsers", {
          "User.1.Name": name,
          "User.1.Password": password,
          "User.1.Group": sudo ? "wheel" : "users",
        }),
      removeUser: (name) => change("DeleteUsers", { "User.1.Name": name }),
    },
  };
}
