import { isEqual, pick } from "es-toolkit";
import { map } from "es-toolkit/compat";
import * as z from "zod";
import { audit } from "@/lib/identity/audit/audit";
import { operation } from "@/lib/identity/core/operation";
import { isAtLeast } from "@/lib/identity/core/roles";
import { nameOfUser } from "@/lib/identity/teams/members";
import { AppError } from "@/lib/platform/errors";
import { toRun } from "../access/relations";
import { REVIEW_KINDS } from "../core/policy";
import { canMove } from "../core/run-states";
import { notifyAbout } from "../store/notify";
import { lockRun, moveRun, reviewsOf } from "../store/runs";
import { reviews } from "../tables";
import { clearanceOf } from "./clearance";

const NOTICES = {
  request: "approvalRequested",
  comment: "commented",
  approve: "approved",
  reject: "rejected",
} as const;

/** Asks for approval of a plan, comments on it, approves it or rejects it. A rejected plan is discarded. */
export const reviewRun = operation({
  route: "POST /runs/{runId}/reviews",
  summary: "Request approval, comment, approve or reject",
  permission: ({ kind }) => (kind === "approve" || kind === "reject" ? "approve" : "deploy"),
  relation: toRun,
  input: z
    .object({
      runId: z.string(),
      kind: z.enum(REVIEW_KINDS),
      comment: z.string().trim().max(2000).default(""),
    })
    .refine(({ kind, comment }) => kind !== "comment" || comment, { path: ["comment"], error: "required" }),
  atomic: true,
  async run(ctx, { runId, kind, comment }): Promise<void> {
    const { actor } = ctx;
    const decides = kind === "approve" || kind === "reject";

    const { run, deployment } = await lockRun(ctx, runId);
    if (!canMove(run.status, "applyQueued")) throw new AppError("runNotPlanned");
    const { reasons, approvers } = await clearanceOf(ctx, run, deployment);
    if (kind !== "comment" && reasons.length === 0) throw new AppError("noApprovalNeeded");
    if (decides && run.createdBy === actor.userId) throw new AppError("ownRun");
    if (decides && !isAtLeast(actor.role, approvers))
      throw new AppError("forbidden", { params: { permission: "manageTeam" } });
    const earlier = await reviewsOf(ctx.db, run);
    const review = { userId: actor.userId, kind, comment, reasons };
    // A double click must not store the same review twice.
    if (
      earlier.slice(-1).some((last) => isEqual(pick(last, ["userId", "kind", "comment", "reasons"]), review))
    )
      return;

    await ctx.db.insert(reviews).values({ ...review, runId: run.id });
    await audit(ctx.db, actor, `run.${kind}`, run.id, { comment, reasons });
    const by = await nameOfUser(ctx.db, actor.userId);
    await notifyAbout(ctx, deployment.id, {
      kind: NOTICES[kind],
      path: `/runs/${run.id}`,
      params: { number: run.number, by, comment },
      audience: {
        people: [run.createdBy, ...map(earlier, "userId")],
        role: kind === "request" ? approvers : undefined,
        except: actor.userId,
      },
    });
    if (kind === "reject") await moveRun(ctx, run, "discarded");
  },
});
