import { and, eq } from "drizzle-orm";
import * as z from "zod";
import type { JobOutput } from "@/lib/clouds/controls";
import type { Context } from "@/lib/identity/core/context";
import { operation } from "@/lib/identity/core/operation";
import type { Outlay } from "@/lib/identity/core/spending";
import type { Db } from "@/lib/platform/db/connection";
import { AppError, found, invalid } from "@/lib/platform/errors";
import { typedNumber, TypedText } from "@/lib/platform/input";
import { unixText } from "@/lib/platform/typing";
import { toDeployment } from "@/lib/provisioning/access/relations";
import { isDestructive } from "@/lib/provisioning/core/plan";
import { costCentreFor } from "@/lib/provisioning/store/allocations";
import { teamDeployment } from "@/lib/provisioning/store/deployments";
import { ownLogin } from "@/lib/provisioning/store/logins";
import { runInApply } from "@/lib/provisioning/store/runs";
import { logins } from "@/lib/provisioning/tables";
import { jobOf, maySubmit, relationForJob } from "../access/relations";
import { act, actInside } from "../actions/action";
import { costOfJob, outlayOf } from "../actions/node-price";
import {
  openWorkload,
  type OpenWorkload,
  queueNamed,
  requireFitName,
  supported,
  workloadToChange,
} from "../store/open-workload";
import type { BatchJob } from "../tables";
import { requireUser } from "../users/cluster-users";

/** The script travels in the URL of E-HPC's request, which limits its size. */
const MAX_SCRIPT_BYTES = 8000;
/** The budgets count a job without a time limit as running this long. */
const USUAL_JOB_MINUTES = 60;
const OUTPUT_BYTES = 64 * 1024;

const OfJob = z.object({ deploymentId: z.string(), jobId: z.string() });

const Script = z
  .string()
  .overwrite(unixText)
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

/** A job is charged to the member whose user it runs as. One that nobody is linked to follows the deployment's split. */
async function payerFor(
  { db, actor }: Context,
  deploymentId: string,
  user: string,
  asked: string | undefined,
): Promise<Pick<Outlay, "memberId" | "costCentreId">> {
  const [login] = await db
    .select()
    .from(logins)
    .where(and(eq(logins.deploymentId, deploymentId), eq(logins.name, user)));
  if (!login && asked)
    throw invalid([{ path: "costCentreId", code: "userNotLinked", params: { name: user } }]);
  if (!login) return { memberId: null, costCentreId: null };
  const costCentreId = await costCentreFor(db, { ...actor, userId: login.userId }, asked);
  return { memberId: login.userId, costCentreId: costCentreId ?? null };
}

/** A confirmed deletion was cleared for the jobs of that moment, so no new job may start under it. */
async function requireNoDeletion(db: Db, deploymentId: string): Promise<void> {
  const run = await runInApply(db, deploymentId);
  if (run?.plan?.steps.some(isDestructive))
    throw new AppError("runInProgress", { params: { number: run.number } });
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
    costCentreId: z
      .string()
      .max(100)
      .optional()
      .describe("By default, the first of the member whose user it runs as"),
    password: z
      .string()
      .max(30)
      .optional()
      .describe("That user's, where the cluster asks for it. It is not kept"),
  }),
  async run(
    ctx,
    { deploymentId, script, password, costCentreId: asked, ...request },
  ): Promise<{ number: string }> {
    const workload = await workloadToChange(ctx, deploymentId);
    const scheduler = supported(workload.controls.scheduler);
    requireFitName(scheduler, request.name);
    const user = request.user || (await ownLogin(ctx, workload.deployment.id));
    if (!user) throw new AppError("noLogin");
    await requireUser(scheduler, user, "user");
    const { name: queue, most: limit = Infinity } = await queueNamed(workload, request.queue);
    if (request.nodes > limit) throw invalid([{ path: "nodes", code: "maxValue", params: { limit } }]);

    const job = { ...request, user, queue };
    const payer = await payerFor(ctx, workload.deployment.id, user, asked || undefined);
    const { known, idleHourly, ...cost } = await costOfJob(ctx, workload, job);
    const hours = (job.minutes ?? USUAL_JOB_MINUTES) / 60;
    const outlay = { ...outlayOf(cost, hours), ...payer };
    const costCentreId = payer.costCentreId ?? undefined;
    const { numbers = [] } = await act(ctx, deploymentId, {
      audit: ["job.submit", { ...job, costCentreId }],
      quiet: true,
      call: { kind: "submitJob", job, costCentreId },
      secrets: { script, password: password || undefined },
      // Jobs that wait together may share a node, so only their shares are reserved.
      reserves: outlay,
      async describe({ db }, deployment) {
        await requireNoDeletion(db, deployment.id);
        return { outlay: { ...outlay, idleHourly }, hours, unpriced: !known, routine: true, immediate: true };
      },
    });
    return { number: found(numbers[0]) };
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
    await actInside(ctx, workload.deployment, {
      audit: ["job.cancel", { number: job.number, job: job.name, user: job.user }],
      quiet: job.memberId === ctx.actor.userId,
      call: { kind: "cancelJob", number: job.number },
    });
  },
});

/** Output can hold anything that a job prints, so Slipway does not store it. */
export const getJobOutput = operation({
  route: "GET /deployments/{deploymentId}/jobs/{jobId}/output",
  summary: "Read 64 kB of a job's output",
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
