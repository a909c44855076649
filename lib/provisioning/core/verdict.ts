import type { OpenJob } from "@/lib/identity/core/context";
import type { Role } from "@/lib/identity/core/role-names";
import type { BudgetCheck } from "@/lib/identity/core/spending";
import type { Problem } from "@/lib/platform/errors";
import type { Issue } from "@/lib/platform/issues";
import type { ApprovalReason, Effect, Guardrail } from "./policy";

/** A finding names a guardrail that a spec crosses, and says how. */
export interface Finding extends Issue {
  guardrail: Guardrail;
  effect: Effect;
}

export interface Verdict {
  /** These problems stop the change now. The list is empty if it can go ahead. */
  blockers: Problem[];
  findings: Finding[];
  /** The change needs a second person for these reasons, if there are any. */
  reasons: ApprovalReason[];
  approved: boolean;
  /** This is the lowest role that may approve. */
  approvers: Role;
  /** The change would end these running and waiting jobs, so confirming it needs `endJobs`. */
  jobs: OpenJob[];
  /** The change falls under these budgets. */
  budgets: BudgetCheck[];
}
