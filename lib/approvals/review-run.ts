import { eq } from "drizzle-orm";
import * as z from "zod";
import { audit } from "@/lib/audit/audit";
import type { Context } from "@/lib/context";
import { REVIEW_KINDS, reviews } from "@/lib/db/schema";
import { AppError } from "@/lib/errors";
import { parseInput } from "@/lib/input";
import { notify } from "@/lib/notifications/notify";
import { finishRun, lockRun } from "@/lib/runs/store";
import { teamMember } from "@/lib/teams/members";
import { authorize, isAtLeast } from "@/lib/teams/roles";
import { clearanceOf } from "./clearance";

export const ReviewRequest = z
  .object({ runId: z.string(), kind: z.enum(REVIEW_KINDS), comment: z.string().trim().max(2000).default("") })
  .refine(({ kind, comment }) => kind !== "comment" || comment, { path: ["comment"], error: "required" });

const NOTICES = {
  request: "approvalRequested",
  comment: "commented",
  approve: "approved",
  reject: "rejected",
} as const;

/** Asks for approval of a plan, comments on it, approves it or rejects it. A rejected plan is discarded. */
export async function reviewRun(ctx: Context, raw: unknown): Promise<void> {
  const { actor } = ctx;
  const { runId, kind, comment } = parseInput(ReviewRequest, raw);
  const decides = kind === "approve" || kind === "reject";
  authorize(actor, decides ? "approve" : "deploy");
  await ctx.db.transaction(async (tx) => {
    const { run, deployment } = await lockRun(tx, actor.teamId, runId);
    if (run.status !== "planned") throw new AppError("runNotPlanned");
    const { reasons, approvers } = await clearanceOf(tx, run, deployment);
    if (kind !== "comment" && reasons.length === 0) throw new AppError("noApprovalNeeded");
    if (decides && run.createdBy === actor.userId) throw new AppError("ownRun");
    if (decides && !isAtLeast(actor.role, approvers))
      throw new AppError("forbidden", { params: { permission: "manageTeam" } });
    await tx.insert(reviews).values({ runId: run.id, userId: actor.userId, kind, comment, reasons });
    await audit(tx, actor, `run.${kind}`, run.id, { comment, reasons });
    const involved = await tx
      .select({ userId: reviews.userId })
      .from(reviews)
      .where(eq(reviews.runId, run.id));
    await notify(ctx, tx, {
      teamId: run.teamId,
      deploymentId: deployment.id,
      kind: NOTICES[kind],
      path: `/runs/${run.id}`,
      params: { number: run.number, by: (await teamMember(tx, actor.teamId, actor.userId)).name, comment },
      audience: {
        people: [run.createdBy, ...involved.map(({ userId }) => userId)],
        role: kind === "request" ? approvers : undefined,
        except: actor.userId,
      },
    });
    if (kind === "reject") await finishRun(ctx, tx, run, { status: "discarded" });
  });
}
