import { and, eq } from "drizzle-orm";
import { compact, isSubset, uniq } from "es-toolkit";
import { teamAccount } from "@/lib/accounts/access";
import { NO_COST } from "@/lib/blueprints/price";
import { loadBlueprint } from "@/lib/blueprints/registry";
import type { Db } from "@/lib/db/connection";
import { type Deployment, members, type REVIEW_KINDS, reviews, type Run, users } from "@/lib/db/schema";
import { revisionOf, runningSpec } from "@/lib/deployments/revisions";
import { AppError } from "@/lib/errors";
import { type Finding, priceBreach, requireUnblocked } from "@/lib/guardrails/findings";
import { judge, type Judgement } from "@/lib/guardrails/judge";
import type { Guardrail } from "@/lib/guardrails/policy";
import type { Role } from "@/lib/role-names";
import { isDestructive } from "@/lib/runs/status";
import { isAtLeast } from "@/lib/teams/roles";

export type ApprovalReason = "everyRun" | "destructive" | "abovePrice" | Guardrail;

export interface ReviewView {
  id: string;
  kind: (typeof REVIEW_KINDS)[number];
  author: string;
  comment: string;
  createdAt: string;
}

/** What stands between a plan and its apply. */
export interface Clearance {
  findings: Finding[];
  /** Why it needs a second person. Empty if it does not. */
  reasons: ApprovalReason[];
  approved: boolean;
  /** The least role that may approve. */
  approvers: Role;
  reviews: ReviewView[];
}

async function judgeRun(db: Db, run: Run, deployment: Deployment): Promise<Judgement> {
  const account = await teamAccount(db, run.teamId, deployment.accountId);
  const { spec } = await revisionOf(db, deployment.id, run.revision);
  const runningNow = run.kind === "deploy" ? await runningSpec(db, deployment) : spec;
  const price = run.priceAfter ?? NO_COST;
  const judgement = await judge(db, {
    blueprint: await loadBlueprint(deployment.blueprintId),
    account,
    deployment,
    next: { spec, price },
    // Only a deploy makes anything new, so the others are held against themselves and can only warn.
    running: runningNow && {
      spec: runningNow,
      price: run.kind === "deploy" ? (run.priceBefore ?? NO_COST) : price,
    },
  });
  return run.kind === "destroy" ? { ...judgement, findings: [] } : judgement;
}

function reasonsFor({ plan, priceAfter }: Run, { policy, findings, growing }: Judgement): ApprovalReason[] {
  return uniq(
    compact<ApprovalReason | false | undefined>([
      policy.everyRun && "everyRun",
      policy.destructive && plan?.steps.some(isDestructive) && "destructive",
      policy.abovePrice && growing && priceBreach(priceAfter ?? NO_COST, policy.abovePrice) && "abovePrice",
      ...findings.map(({ effect, guardrail }) => effect === "approve" && guardrail),
    ]),
  );
}

/** Judged afresh each time: an approval counts while it covers every present reason and its giver may still approve. */
export async function clearanceOf(db: Db, run: Run, deployment: Deployment): Promise<Clearance> {
  const said = await db
    .select({ review: reviews, author: users.name, role: members.role })
    .from(reviews)
    .innerJoin(users, eq(users.id, reviews.userId))
    .leftJoin(members, and(eq(members.userId, reviews.userId), eq(members.teamId, run.teamId)))
    .where(eq(reviews.runId, run.id))
    .orderBy(reviews.createdAt);
  const judgement = run.status === "planned" ? await judgeRun(db, run, deployment) : undefined;
  const reasons = judgement ? reasonsFor(run, judgement) : [];
  const approvers = judgement?.policy.approvers ?? "admin";
  return {
    findings: judgement?.findings ?? [],
    reasons,
    approvers,
    approved: said.some(
      ({ review, role }) =>
        review.kind === "approve" && role && isAtLeast(role, approvers) && isSubset(review.reasons, reasons),
    ),
    reviews: said.map(({ review: { id, kind, comment, createdAt }, author }) => ({
      id,
      kind,
      comment,
      author,
      createdAt: createdAt.toISOString(),
    })),
  };
}

export function requireCleared({ findings, reasons, approved }: Clearance): void {
  requireUnblocked(findings);
  if (reasons.length > 0 && !approved)
    throw new AppError("needsApproval", { params: { reasons: reasons.join(", ") } });
}
