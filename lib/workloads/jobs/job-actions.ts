import { eq, sql } from "drizzle-orm";
import { omit } from "es-toolkit";
import * as z from "zod";
import type { JobOutput } from "@/lib/clouds/controls";
import type { Context } from "@/lib/identity/core/context";
import { operation } from "@/lib/identity/core/operation";
import { authorize } from "@/lib/identity/core/roles";
import { AppError, invalid } from "@/lib/platform/errors";
import { typedNumber, TypedText } from "@/lib/platform/input";
import { requireRelation, toDeployment } from "@/lib/provisioning/access/relations";
import { teamDeployment } from "@/lib/provisioning/store/deployments";
import { ownLogin } from "@/lib/provisioning/store/logins";
import {
  audited,
  openWorkload,
  type OpenWorkload,
  queueNamed,
  requireFitName,
  supported,
  workloadToChange,
} from "../store/open-workload";
import { jobOf, relationForJob } from "../store/ownership";
import { type BatchJob, batchJobs } from "../tables";

/** It travels in the address of E-HPC's request. */
const MAX_SCRIPT_BYTES = 8000;
const OUTPUT_BYTES = 64 * 1024;

const OfJob = z.object({ deploymentId: z.string(), jobId: z.string() });

const Script = z
  .string()
  // A shell takes a carriage return, or a byte order mark, for part of a word.
  .overwrite((typed) => typed.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n"))
  .regex(/\S/, "required")
  .refine((script) => Buffer.byteLength(script) <= MAX_SCRIPT_BYTES, {
    error: "scriptTooLong",
    params: { limit: MAX_SCRIPT_BYTES },
  });

async function openJob(
  ctx: Context,
  { deploymentId, jobId }: z.infer<typeof OfJob>,
): Promise<{ job: BatchJob; workload: OpenWorkload }> {
  const deployment = await teamDeployment(ctx, deploymentId);
  const job = await jobOf(ctx, deployment.id, jobId);
  const workload = await openWorkload(ctx, deployment);
  if (workload?.plan.source.ids[0] !== job.clusterId) throw new AppError("clusterGone");
  return { job, workload };
}

/** A job that runs as someone else is charged to them, so only an admin may submit one. */
async function maySubmit(
  ctx: Context,
  { deploymentId, user }: { deploymentId: string; user?: string },
): Promise<void> {
  const deployment = await teamDeployment(ctx, deploymentId);
  await requireRelation(ctx, deployment, "use");
  if (user && user !== (await ownLogin(ctx, deployment.id))) authorize(ctx.actor, "manageTeam");
}

export const submitJob = operation({
  route: "POST /deployments/{deploymentId}/jobs",
  summary: "Submit a script",
  permission: "deploy",
  relation: maySubmit,
  input: z.object({
    deploymentId: z.string(),
    name: TypedText.regex(/^[A-Za-z][\w.-]{0,29}$/, "jobName").describe(
      "In the first version of E-HPC, at least 6 characters, and no hyphen or underscore",
    ),
    script: Script,
    queue: TypedText.max(100).optional().describe("By default, the first"),
    nodes: typedNumber(z.int().min(1).max(5000)).default(1),
    coresPerNode: typedNumber(z.int().min(1).max(1024)).default(1),
    minutes: typedNumber(z.int().min(1).max(525_600)).optional(),
    user: TypedText.max(30)
      .optional()
      .describe("By default, your own cluster user. Only an admin can name another"),
    password: z
      .string()
      .max(30)
      .optional()
      .describe("That user's, where the cluster asks for it. It is not stored"),
  }),
  async run(ctx, { deploymentId, ...request }): Promise<{ number: string }> {
    const workload = await workloadToChange(ctx, deploymentId);
    const scheduler = supported(workload.controls.scheduler);
    requireFitName(scheduler, request.name);
    const user = request.user || (await ownLogin(ctx, workload.deployment.id));
    if (!user) throw new AppError("noLogin");

    const queue = await queueNamed(scheduler, request.queue);
    const limit = queue.most ?? Infinity;
    if (request.nodes > limit) throw invalid([{ path: "nodes", code: "maxValue", params: { limit } }]);
    const job = { ...request, user, queue: queue.name, password: request.password || undefined };
    return {
      number: await audited(ctx, workload, "job.submit", omit(job, ["script", "password"]), () =>
        scheduler.submit(job),
      ),
    };
  },
});

export const cancelJob = operation({
  route: "POST /deployments/{deploymentId}/jobs/{jobId}/cancel",
  summary: "Cancel a job",
  permission: "deploy",
  relation: toDeployment(relationForJob),
  input: OfJob,
  async run(ctx, request): Promise<void> {
    const { job, workload } = await openJob(ctx, request);
    if (job.endedAt) return;
    await audited(
      ctx,
      workload,
      "job.cancel",
      { number: job.number, job: job.name, user: job.user },
      async () => {
        await supported(workload.controls.scheduler).cancel(job.number);
        await ctx.db
          .update(batchJobs)
          .set({ cancelled: true, state: sql`case when ended_at is null then state else 'cancelled' end` })
          .where(eq(batchJobs.id, job.id));
      },
    );
  },
});

/** Output can hold anything that a job prints, so Slipway does not store it. */
export const getJobOutput = operation({
  route: "GET /deployments/{deploymentId}/jobs/{jobId}/output",
  summary: "Read 64 kB of a job's output",
  query: "jobOutput",
  permission: "deploy",
  relation: toDeployment(relationForJob),
  input: OfJob.extend({ offset: z.int().min(0).default(0).describe("In bytes") }),
  async run(ctx, { offset, ...request }): Promise<JobOutput & { nextOffset: number | null }> {
    const { job, workload } = await openJob(ctx, request);
    if (!job.startedAt) return { stdout: "", stderr: "", nextOffset: null };
    const output = await supported(workload.controls.scheduler).output(job, { offset, size: OUTPUT_BYTES });
    const full = [output.stdout, output.stderr].some((text) => Buffer.byteLength(text) >= OUTPUT_BYTES);
    return { ...output, nextOffset: full ? offset + OUTPUT_BYTES : null };
  },
});
