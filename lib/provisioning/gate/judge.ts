import { compact, isSubset, uniq } from "es-toolkit";
import type { Services } from "@/lib/identity/core/context";
import { isAtLeast } from "@/lib/identity/core/roles";
import type { Problem } from "@/lib/platform/errors";
import type { Issue } from "@/lib/platform/issues";
import { initialValues } from "@/lib/spec/read";
import { type ApprovalReason, bindingOn, Policy, POLICY_FIELDS } from "../core/policy";
import type { Finding, Verdict } from "../core/verdict";
import { priceBreach } from "../guardrails/findings";
import { policyOf } from "../guardrails/team-policy";
import { lockIssues } from "../store/template-locks";
import { budgetFindings, budgetsFor, closedCentreFindings } from "./budgets";
import type { Change } from "./change";
import { exceeds, grownPrices, guardrailFindings } from "./guardrails";

/** The sample fleet is made up, and has to build unattended. */
async function policyFor({ db }: Services, { account, role, deployment }: Change): Promise<Policy> {
  return account.sample === "building"
    ? Policy.parse(initialValues(POLICY_FIELDS))
    : bindingOn(await policyOf(db, account.teamId), role, deployment.exemption);
}

/** Lists each reason for an approval, with the issue that gives its amount. */
function reasonsFor(
  policy: Policy,
  change: Change,
  findings: Finding[],
): { reason: ApprovalReason; issue?: Issue }[] {
  const { everyRun, destructive, abovePrice } = policy;
  const [expensive] = compact(
    grownPrices(change).map((price) => abovePrice && priceBreach(price, abovePrice)),
  );
  return compact([
    everyRun && !change.routine && { reason: "everyRun" as const },
    destructive && change.deletes && { reason: "destructive" as const },
    expensive && { reason: "abovePrice" as const, issue: { ...expensive, path: "" } },
    ...findings.map((issue) => issue.effect === "approve" && { reason: issue.guardrail, issue }),
  ]);
}

/** A standing approval covers its result, and also a dearer one that costs no more than what runs now. */
function hasStandingApproval(change: Change): boolean {
  const { standing, before } = change;
  return standing !== undefined && !(exceeds(change, standing) && exceeds(change, before));
}

function approvalProblem({ immediate }: Change, reasons: ApprovalReason[], issues: Issue[]): Problem {
  if (!immediate) return { code: "needsApproval", params: { reasons: reasons.join(", ") }, issues };
  return issues.length > 0
    ? { code: "guardrail", issues }
    : { code: "forbidden", params: { permission: "approval" } };
}

function jobsProblem({ ends }: Change): Problem | undefined {
  if (!ends || ends.agreed) return undefined;
  if (ends.unknown) return { code: "jobsUnknown" };
  if (ends.jobs.length === 0) return undefined;
  const jobs = ends.jobs.map(({ number, name, user }) => `${number} ${name} (${user})`).join(", ");
  return ends.onNode
    ? { code: "nodeBusy", params: { jobs } }
    : { code: "jobsRunning", params: { count: ends.jobs.length } };
}

/** Judges a change by the team's present rules. It asks no cloud, so it can run in a transaction. */
export async function judge(services: Services, change: Change): Promise<Verdict> {
  const { blueprint, account, deployment, after, lock } = change;
  const policy = await policyFor(services, change);
  const budgets = await budgetsFor(services, change);
  const findings = [
    ...guardrailFindings(policy, change),
    ...budgetFindings(policy, change, budgets),
    ...(await closedCentreFindings(services, change)),
    ...(change.findingsOfParts ?? []),
  ];
  const blocking = findings.filter(({ effect }) => effect === "block");

  const asked = reasonsFor(policy, change, findings);
  const reasons = uniq(asked.map(({ reason }) => reason));
  const standing = hasStandingApproval(change);
  const approved =
    standing ||
    (change.approvals ?? []).some(
      (approval) =>
        isAtLeast(approval.role, policy.approvers) && isSubset(approval.reasons ?? reasons, reasons),
    );
  const where = { accountId: account.id, region: deployment.region };
  const locked = lock && !standing ? lockIssues(blueprint, lock, { ...where, spec: after.spec }) : [];

  const blockers = compact<Problem | false | undefined>([
    after.terms.protected && change.deletes === "machines" && { code: "protected" },
    ...(change.obstacles ?? []),
    locked.length > 0 && { code: "invalid", issues: locked },
    blocking.length > 0 && { code: "guardrail", issues: blocking },
    reasons.length > 0 &&
      !approved &&
      approvalProblem(change, reasons, compact(asked.map(({ issue }) => issue))),
    // Jobs come last, because a person can overrule them when nothing else stands in the way.
    jobsProblem(change),
  ]);
  const jobs = change.ends?.jobs ?? [];
  return { blockers, findings, reasons, approved, approvers: policy.approvers, jobs, budgets };
}
