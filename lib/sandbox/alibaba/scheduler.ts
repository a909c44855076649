import { millisecondsInHour, millisecondsInMinute } from "date-fns/constants";
import { isEqual, mapValues, pick, sortBy, sumBy } from "es-toolkit";
import * as z from "zod";
import { found } from "@/lib/platform/errors";
import { matches, type Params, required } from "../action";
import { machinesOf } from "../fleet/machines";
import type { Machine } from "../machine";
import { noise } from "../noise";
import { notFound, Refusal, refuseIf } from "../refusal";
import type { Place, Resource } from "../tenant";
import { EHPC_CLUSTER } from "./ehpc";
import { EHPC_QUEUE, findQueue, queueSize } from "./ehpc-v2";
import { INSTANCE_TYPES } from "./market";

// The batch scheduler inside an E-HPC cluster. It has no timer, and catches up whenever it is read.

const BOOT_MS = 4000;
/** The users who own the made-up jobs. */
const MADE_UP_USERS = ["folding", "docking", "cryoem", "student1"];

const Job = z.object({
  id: z.number(),
  name: z.string(),
  user: z.string(),
  queue: z.string(),
  nodes: z.number(),
  coresPerNode: z.number(),
  script: z.string(),
  machines: z.array(z.string()).default([]),
  submittedAt: z.number(),
  startedAt: z.number().optional(),
  endedAt: z.number().optional(),
  failed: z.boolean().optional(),
});
export type SandboxJob = z.infer<typeof Job>;

const Contents = z.object({
  jobs: z.array(Job).default([]),
  users: z.array(z.object({ name: z.string(), group: z.string() })).default([]),
  files: z.record(z.string(), z.string()).default({}),
  /** By queue, when a node was last added by hand. */
  grownAt: z.record(z.string(), z.number()).default({}),
});
type Contents = z.infer<typeof Contents>;

export function hostNameOf(id: string): string {
  return `compute${String(Math.floor(noise("host", id) * 1e5)).padStart(5, "0")}`;
}

export function coresOf({ type }: Pick<Machine, "type">): number {
  return INSTANCE_TYPES.find(({ id }) => id === type.id)?.cpu ?? 4;
}

/** No script is run. Its `sleep`, `echo` and `exit` lines are read, in order. */
function simulateScript(
  script: string,
  untilMs = Infinity,
): { ms: number; stdout: string; stderr: string; failed: boolean } {
  const result = { ms: 0, stdout: "", stderr: "", failed: false };
  for (const line of script.split(/[\n;]|&&/)) {
    const [, word, rest = ""] = /^\s*(sleep|echo|exit)\b\s*(.*)/.exec(line) ?? [];
    if (word === "sleep") result.ms += 1000 * (Number(rest) || 0);
    if (word === "exit") return { ...result, failed: Number(rest) > 0 };
    if (word === "echo" && result.ms <= untilMs)
      result[rest.endsWith(">&2") ? "stderr" : "stdout"] +=
        `${rest.replace(/\s*>&2$/, "").replace(/^(["'])(.*)\1$/, "$2")}\n`;
  }
  return result;
}

/** With simulated activity, each node works through jobs of its own, with gaps between them. */
function madeUpJobs(machine: Machine, now: number): SandboxJob[] {
  const jobs: SandboxJob[] = [];
  const { endedAt: gone = Infinity, reclaimed } = machine;
  for (let at = machine.startedAt, index = 0; ; index++) {
    const random = (about: string): number => noise(about, machine.id, index);
    const startedAt = Math.round(at + millisecondsInHour * (0.1 + 4 * random("gap") ** 3));
    const submittedAt = Math.max(at, Math.round(startedAt - 0.7 * millisecondsInHour * random("wait")));
    if (submittedAt > now || startedAt >= gone) return jobs;
    at = Math.round(startedAt + millisecondsInHour * (0.5 + 14 * random("length") ** 2));
    const user = MADE_UP_USERS[Math.floor(random("user") ** 2 * MADE_UP_USERS.length)] ?? "";
    const end = Math.min(at, gone);
    jobs.push({
      user,
      submittedAt,
      nodes: 1,
      queue: machine.pool,
      machines: [machine.id],
      id: 1e6 + Math.floor(random("id") * 9e8),
      name: `${user}-${Math.floor(random("name") * 900) + 100}`,
      coresPerNode: coresOf(machine) / (random("size") < 0.2 ? 2 : 1),
      script: `echo Read the input\nsleep ${(at - startedAt) / 1000}\necho Converged`,
      startedAt: startedAt <= now ? startedAt : undefined,
      endedAt: end <= now ? end : undefined,
      failed: gone < at ? reclaimed : random("failure") < 0.05,
    });
  }
}

/** Whether a queue was created with more nodes than its minimum, and none has come or gone since. */
function hasInitialNodes({ properties }: Resource): boolean {
  return properties.nodesLeft === undefined && queueSize(properties) > Number(properties.minCount ?? 0);
}

export class BatchCluster {
  private readonly contents: Contents;
  private readonly now: number;

  constructor(
    private readonly place: Place,
    readonly id: string,
    private readonly type: string,
  ) {
    const cluster = place.find(type, id) ?? notFound("ClusterNotFound", "cluster");
    this.contents = Contents.parse(cluster.contents ?? {});
    this.now = +place.tenant.now;
    this.schedule();
  }

  get resource(): Resource {
    return found(this.place.find(this.type, this.id));
  }

  /** An E-HPC v1 cluster has only the queue that its scheduler comes with. */
  get queueNames(): string[] {
    const { jobQueue, schedulerType } = this.resource.properties;
    return this.type === EHPC_CLUSTER
      ? [String(jobQueue ?? (schedulerType === "slurm" ? "comp" : "workq"))]
      : this.queues.map(({ properties }) => String(properties.queueName));
  }

  get queues(): Resource[] {
    return this.place.all(EHPC_QUEUE, { clusterId: this.id });
  }

  get users(): Contents["users"] {
    const madeUp = this.place.tenant.simulatesActivity ? MADE_UP_USERS : [];
    return [...madeUp.map((name) => ({ name, group: "users" })), ...this.contents.users];
  }

  get files(): Contents["files"] {
    return this.contents.files;
  }

  nodes(queue?: string): Machine[] {
    return this.machines().filter(
      ({ endedAt, pool }) =>
        !endedAt && matches(queue, this.type === EHPC_CLUSTER ? this.queueNames[0] : pool),
    );
  }

  isBooting({ startedAt }: Machine): boolean {
    return this.now < startedAt + BOOT_MS;
  }

  /** Lists the jobs in order of submission. */
  jobs(status?: string, fromSeconds?: string): SandboxJob[] {
    const madeUp = this.place.tenant.simulatesActivity
      ? this.machines().flatMap((machine) => madeUpJobs(machine, this.now))
      : [];
    const wanted = ({ endedAt, submittedAt }: SandboxJob): boolean =>
      status !== (endedAt ? "notfinish" : "finished") && submittedAt >= 1000 * Number(fromSeconds ?? 0);
    return sortBy([...madeUp, ...this.contents.jobs].filter(wanted), ["submittedAt", "id"]);
  }

  /** PBS appends its server's name to a job's number, so only the leading digits count. */
  job(id: string): SandboxJob {
    const job = this.jobs().find((one) => one.id === parseInt(id));
    if (!job) throw new Refusal("JobNotFound", `There is no job ${id}.`, 404);
    return job;
  }

  log(params: Params, defaultSize: number): Record<"stdout" | "stderr", string> {
    const { script, startedAt = Infinity, endedAt = this.now } = this.job(required(params, "JobId"));
    const from = Number(params.Offset ?? 0);
    return mapValues(pick(simulateScript(script, endedAt - startedAt), ["stdout", "stderr"]), (text) =>
      Buffer.from(text)
        .subarray(from, from + Number(params.Size ?? defaultSize))
        .toString("base64"),
    );
  }

  submit(job: Omit<SandboxJob, "id" | "submittedAt" | "machines">): number {
    refuseIf(!this.hasUser(job.user), "UserNotFound", `There is no user ${job.user}.`);
    refuseIf(!this.queueNames.includes(job.queue), "QueueNotFound", `There is no queue ${job.queue}.`);
    const id = this.contents.jobs.length + 1;
    this.contents.jobs.push({ ...job, id, machines: [], submittedAt: this.now });
    this.schedule();
    return id;
  }

  stop(id: string): void {
    const job = this.job(id);
    refuseIf(
      !this.contents.jobs.includes(job),
      "InvalidOperation",
      "The sample's made-up jobs cannot be stopped.",
    );
    job.endedAt ??= this.now;
    this.schedule();
  }

  addUser(name: string, group = "users"): void {
    refuseIf(name === "root" || this.hasUser(name), "UserAlreadyExists", `The user ${name} exists.`);
    this.contents.users.push({ name, group });
    this.save();
  }

  removeUser(name: string): void {
    refuseIf(
      !this.contents.users.some((user) => user.name === name),
      "UserNotFound",
      `There is no user ${name}.`,
    );
    this.contents.users = this.contents.users.filter((user) => user.name !== name);
    this.save();
  }

  /** Only E-HPC v2 has queues that can be resized. */
  resize(queueName: string, change: number, manual = false): void {
    const queue = findQueue(this.place, this.id, queueName);
    const nodesLeft = Math.max(0, queueSize(queue.properties) + change);
    this.place.tenant.update(queue, { nodesLeft });
    if (manual) this.contents.grownAt[queueName] = this.now;
    this.save();
  }

  save(): void {
    if (!isEqual(this.contents, Contents.parse(this.resource.contents ?? {})))
      this.place.tenant.put({ ...this.resource, contents: structuredClone(this.contents) });
  }

  private hasUser(name: string): boolean {
    return this.users.some((user) => user.name === name);
  }

  private machines(): Machine[] {
    return machinesOf(this.place.tenant).filter(
      ({ owner, pool }) => owner.startsWith(`${this.id}:`) || (owner === this.id && pool === "Compute"),
    );
  }

  private schedule(): void {
    if (this.contents.jobs.length === 0 && !this.queues.some(hasInitialNodes)) return;
    const machines = this.machines();
    for (const job of this.contents.jobs.filter(({ endedAt }) => !endedAt)) {
      if (!job.startedAt) this.start(job);
      if (!job.startedAt) continue;
      const { ms, failed } = simulateScript(job.script);
      const due = job.startedAt + Math.max(ms, 1000);
      const lost = Math.min(
        ...machines.filter(({ id }) => job.machines.includes(id)).map(({ endedAt = Infinity }) => endedAt),
      );
      if (Math.min(due, lost) <= this.now)
        Object.assign(job, { endedAt: Math.min(due, lost), failed: failed || lost < due });
    }
    for (const queue of this.queues) this.autoscale(queue);
    this.save();
  }

  private start(job: SandboxJob): void {
    const sharing = ({ id }: Machine): SandboxJob[] =>
      this.contents.jobs.filter((other) => other.machines.includes(id));
    const free = (node: Machine): number =>
      coresOf(node) - sumBy(sharing(node), ({ endedAt, coresPerNode }) => (endedAt ? 0 : coresPerNode));
    const chosen = this.nodes(job.queue)
      .filter((node) => !this.isBooting(node) && free(node) >= job.coresPerNode)
      .slice(0, job.nodes);
    if (chosen.length < job.nodes) return;
    const freedAt = chosen.flatMap((node) => [
      node.startedAt + BOOT_MS,
      ...sharing(node).map(({ endedAt = 0 }) => endedAt),
    ]);
    Object.assign(job, {
      startedAt: Math.max(job.submittedAt, ...freedAt),
      machines: chosen.map(({ id }) => id),
    });
  }

  private autoscale(resource: Resource): void {
    const { properties, createdAt } = resource;
    const name = String(properties.queueName);
    const jobs = this.contents.jobs.filter(({ queue }) => queue === name);
    const nodes = this.nodes(name);
    const waiting = sumBy(jobs, (job) => (job.startedAt || job.endedAt ? 0 : job.nodes));
    const busy = jobs.flatMap((job) => (job.endedAt ? [] : job.machines));
    const spare = nodes.filter(({ id }) => !busy.includes(id));
    const more = Math.min(waiting - spare.length, Number(properties.maxCount) - queueSize(properties));
    if (more > 0 && properties.enableScaleOut) return this.resize(name, more);

    const lastUse = Math.max(
      this.contents.grownAt[name] ?? Date.parse(createdAt),
      ...jobs.map(({ endedAt = 0 }) => endedAt),
    );
    const idleMs = Number(this.resource.properties.idleInterval || 6) * millisecondsInMinute;
    if (jobs.length === 0 && !hasInitialNodes(resource)) return;
    if (waiting > 0 || !properties.enableScaleIn || this.now < lastUse + idleMs) return;
    const idle = spare.slice(0, queueSize(properties) - Number(properties.minCount ?? 0));
    if (idle.length === 0) return;
    for (const machine of idle) machine.endedAt = Math.max(machine.startedAt, lastUse + idleMs);
    this.resize(name, -idle.length);
  }
}
