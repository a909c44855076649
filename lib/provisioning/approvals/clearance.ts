import { and, eq } from "drizzle-orm";
import { compact, isSubset, pick, uniq } from "es-toolkit";
import { NO_COST } from "@/lib/blueprints/price";
import { loadBlueprint } from "@/lib/blueprints/registry";
import type { PlanStep } from "@/lib/engine/types";
import { teamAccount } from "@/lib/identity/accounts/access";
import type { RunningJob, Services } from "@/lib/identity/core/context";
import type { Role } from "@/lib/identity/core/role-names";
import { isAtLeast } from "@/lib/identity/core/roles";
import type { BudgetCheck } from "@/lib/identity/core/spending";
import { members, users } from "@/lib/identity/tables";
import { roleOf } from "@/lib/identity/teams/members";
import type { Db } from "@/lib/platform/db/connection";
import { found, type Problem } from "@/lib/platform/errors";
import { isScheduleOrphaned } from "@/lib/provisioning/store/schedule-owner";
import { deletedIds, deletesMachinesOrData, isDestructive } from "../core/plan";
import type { ApprovalReason, REVIEW_KINDS } from "../core/policy";
import { canMove } from "../core/run-states";
import { type Finding, priceBreach } from "../guardrails/findings";
import { judge, type Judgement } from "../guardrails/judge";
import { sharesOf } from "../store/allocations";
import { deploymentManaging } from "../store/claims";
import { dependentsOf, parentBeingDeleted } from "../store/dependents";
import { revisionOf, runningSpec } from "../store/revisions";
import { type Deployment, reviews, type Run } from "../tables";
import { jobsEndedBy } from "./ended-jobs";

export interface ReviewView {
  id: string;
  kind: (typeof REVIEW_KINDS)[number];
  author: string;
  comment: string;
  createdAt: string;
}

/** What stands between a plan and its apply. */
export interface Clearance {
  /** Why it cannot be applied now. Empty if it can. */
  blockers: Problem[];
  findings: Finding[];
  /** Why it needs a second person. Empty if it does not. */
  reasons: ApprovalReason[];
  approved: boolean;
  /** The least role that may approve. */
  approvers: Role;
  reviews: ReviewView[];
  /** The running jobs that it would end. Confirming then needs `endJobs`. */
  jobs: RunningJob[];
  budgets: BudgetCheck[];
}

async function judgeRun(services: Services, run: Run, deployment: Deployment): Promise<Judgement> {
  const account = await teamAccount(services.db, run.teamId, deployment.accountId);
  const { spec } = await revisionOf(services.db, deployment.id, run.revision);
  const runningNow = run.kind === "deploy" ? await runningSpec(services.db, deployment) : spec;
  const price = run.priceAfter ?? NO_COST;
  const judgement = await judge(services, {
    blueprint: await loadBlueprint(deployment.blueprintId),
    account,
    deployment,
    role: await roleOf(services.db, run.teamId, run.createdBy),
    shares: await sharesOf(services.db, run.teamId, deployment.id),
    until: run.until,
    next: { spec, price },
    // Only a deploy makes anything new, so the others are held against themselves and can only warn.
    running: runningNow && {
      spec: runningNow,
      price: run.kind === "deploy" ? (run.priceBefore ?? NO_COST) : price,
    },
    imports: run.kind === "import",
  });
  return run.kind === "destroy" ? { ...judgement, findings: [], budgets: [] } : judgement;
}

function reasonsFor({ plan }: Run, { policy, findings, grownPrice }: Judgement): ApprovalReason[] {
  return uniq(
    compact<ApprovalReason | false | undefined>([
      policy.everyRun && "everyRun",
      policy.destructive && plan?.steps.some(isDestructive) && "destructive",
      policy.abovePrice && grownPrice && priceBreach(grownPrice, policy.abovePrice) && "abovePrice",
      ...findings.map(({ effect, guardrail }) => effect === "approve" && guardrail),
    ]),
  );
}

/** Who confirms a plan. A timer acts only on what a person set up, so it has less leeway and needs no second person. */
export type Confirmer = "person" | "timer";

async function blockersOf(
  db: Db,
  run: Run,
  deployment: Deployment,
  { findings, reasons, approved, jobs }: Omit<Clearance, "blockers">,
  confirmer: Confirmer,
): Promise<Problem[]> {
  const plan = found(run.plan ?? undefined);
  const blueprint = await loadBlueprint(deployment.blueprintId);
  const issues = findings.filter(({ effect }) => effect === "block");
  const names = (await dependentsOf(db, deployment, deletedIds(plan))).map(({ name }) => name).join(", ");
  const name =
    run.kind === "import" && (await deploymentManaging(db, run.teamId, run.imports, deployment.id));
  const going = run.kind === "deploy" && (await parentBeingDeleted(db, run));
  const trigger = confirmer === "timer" && run.trigger;
  const preapproved =
    trigger === "expiry" ||
    trigger === "scaleBack" ||
    (trigger === "schedule" && deployment.schedule?.approved);
  const losesData = ({ action, type }: PlanStep): boolean | undefined =>
    action === "replace" || (action === "delete" && blueprint.resourceTypes[type]?.holdsData);
  return compact<Problem | false | "" | null | undefined>([
    trigger === "expiry" &&
      Number(deployment.expiresAt ?? Infinity) > Date.now() && { code: "expiryExtended" },
    deployment.protected && deletesMachinesOrData(plan, blueprint) && { code: "protected" },
    issues.length > 0 && { code: "guardrail", issues },
    reasons.length > 0 &&
      !approved &&
      !preapproved && { code: "needsApproval", params: { reasons: reasons.join(", ") } },
    trigger === "schedule" && (await isScheduleOrphaned(db, deployment)) && { code: "ownerGone" },
    going && { code: "parentGoing", params: { name: going } },
    names && { code: "hasDependents", params: { names } },
    name && { code: "alreadyManaged", params: { name } },
    trigger && (plan.unrecorded.length > 0 || plan.steps.some(losesData)) && { code: "losesData" },
    // Last, because a person can overrule it when nothing else stands in the way.
    jobs.length > 0 &&
      run.onJobs !== "end" &&
      !(trigger && deployment.timersEndJobs) && { code: "jobsRunning", params: { count: jobs.length } },
  ]);
}

/**
 * Whether a run may be applied, judged afresh each time. The page, the confirmation, reviews, timers and the worker
 * all ask here. An approval counts while it covers every present reason and its giver may still approve.
 */
export async function clearanceOf(
  services: Services,
  run: Run,
  deployment: Deployment,
  confirmer: Confirmer = "person",
): Promise<Clearance> {
  const said = await services.db
    .select({ review: reviews, author: users.name, role: members.role })
    .from(reviews)
    .innerJoin(users, eq(users.id, reviews.userId))
    .leftJoin(members, and(eq(members.userId, reviews.userId), eq(members.teamId, run.teamId)))
    .where(eq(reviews.runId, run.id))
    .orderBy(reviews.createdAt);
  const judgement = canMove(run.status, "applyQueued")
    ? await judgeRun(services, run, deployment)
    : undefined;
  const reasons = judgement ? reasonsFor(run, judgement) : [];
  const approvers = judgement?.policy.approvers ?? "admin";
  const clearance = {
    findings: judgement?.findings ?? [],
    budgets: judgement?.budgets ?? [],
    jobs: judgement ? await jobsEndedBy(services, run, deployment) : [],
    reasons,
    approvers,
    approved: said.some(
      ({ review, role }) =>
        review.kind === "approve" && role && isAtLeast(role, approvers) && isSubset(review.reasons, reasons),
    ),
    reviews: said.map(({ review, author }) => ({
      ...pick(review, ["id", "kind", "comment"]),
      author,
      createdAt: review.createdAt.toISOString(),
    })),
  };
  return {
    ...clearance,
    blockers: judgement ? await blockersOf(services.db, run, deployment, clearance, confirmer) : [],
  };
}
