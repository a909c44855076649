import { union } from "es-toolkit";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import type { Price } from "@/lib/blueprints/price";
import type { Context, OpenJob } from "@/lib/identity/core/context";
import type { Role } from "@/lib/identity/core/role-names";
import { canOverrideRules } from "@/lib/identity/core/roles";
import type { Outlay, Share } from "@/lib/identity/core/spending";
import type { Account } from "@/lib/identity/tables";
import type { Problem } from "@/lib/platform/errors";
import type { ApprovalReason } from "../core/policy";
import type { Priced, Setup } from "../core/setup";
import type { Finding } from "../core/verdict";
import { sharesOf } from "../store/allocations";
import { committedCosting, isCommitted } from "../store/costings";
import { loadDeployment } from "../store/loaded-deployment";
import { lastRun } from "../store/runs";
import type { TemplateLock } from "../store/template-locks";
import type { Deployment } from "../tables";

export interface Approval {
  /** This is the approver's present role. */
  role: Role;
  /** The approver was asked about these reasons. Without them, the approval covers any. */
  reasons?: ApprovalReason[];
}

/** A change describes anything that can start, stop or delete a machine. It is all that the judge knows. */
export interface Change {
  blueprint: Blueprint;
  account: Account;
  /** A new deployment has no id yet. */
  deployment: Pick<Deployment, "region" | "lock" | "exemption"> & { id?: string };
  shares: Share[];
  /** This role's guardrails apply. All of them apply to someone who has left the team. */
  role: Role | undefined;

  /** This is absent if nothing runs. */
  before: Setup | undefined;
  after: Setup;
  /** This is the price of what runs now, where a confirmed run has yet to turn that into `before`. */
  running?: Price | null;
  /** A scaling with an end goes back to this spec. */
  scaledBack?: Priced;
  /** The change spends this beyond what the spec shows. */
  outlay?: Outlay;
  /** The outlay has no price, so its amounts say nothing. */
  unpriced?: boolean;
  /** The money has to last this long, for spend that a budget can stop again. */
  hours?: number;
  /** The change imports what runs already, so its expiry counts as a new choice. */
  adopts?: boolean;

  /** `machines` includes storage. `nodesToReplace` leaves the size as it is. */
  deletes?: "resources" | "machines" | "nodesToReplace";
  /** The change ends these jobs. With `unknown` there may be more, and with `onNode` they are one node's. */
  ends?: { jobs: OpenJob[]; unknown?: boolean; onNode?: boolean; agreed: boolean };
  /** The change is confirmed by typing the deployment's name. */
  needsName?: boolean;
  /** The new spec must keep to this template lock. */
  lock?: TemplateLock | null;
  /** These problems also stand in the way, such as a deployment that depends on what is deleted. */
  obstacles?: Problem[];
  /** The change has parts in other deployments, whose guardrails and budgets find this. */
  findingsOfParts?: Finding[];

  /** The change is daily work within cleared limits, such as a job, so `everyRun` asks no approval for it. */
  routine?: boolean;
  /** The change cannot wait for an approval, so it is refused where it needs one. */
  immediate?: boolean;
  approvals?: Approval[];
  /** This result was approved in advance. */
  standing?: Priced;
}

/** Describes the deployment as it is, or as its confirmed run will leave it. Other changes start from this. */
export async function unchanged({ db, actor }: Context, deployment: Deployment): Promise<Change> {
  const { id, teamId, liveRevision, appliedRevision } = deployment;
  const committed = await lastRun(db, id, isCommitted());
  const number = committed?.revision ?? liveRevision ?? appliedRevision;
  const { blueprint, account, revision } = await loadDeployment(db, deployment, number);
  const { costing, running } = await committedCosting(db, deployment, committed);
  const setup = { ...costing, spec: revision.spec };
  const shares = await sharesOf(db, teamId, id);
  return { blueprint, account, deployment, shares, role: actor.role, before: setup, after: setup, running };
}

/** Describes a change of owner, expiry, protection or schedule. An admin is its approver, and free of a required expiry. */
export async function describeTerms(
  ctx: Context,
  deployment: Deployment,
  changes: Partial<Deployment>,
): Promise<Change> {
  const change = await unchanged(ctx, deployment);
  const { terms, sizePrices } = change.after;
  const after = {
    ...change.after,
    sizePrices: changes.sizePrices ?? sizePrices,
    terms: { ...terms, ...changes },
  };
  // An expiry destroys without asking, so bringing it forward is a deletion.
  const sooner = Number(after.terms.expiresAt ?? Infinity) < Number(terms.expiresAt ?? Infinity);
  const described: Change = {
    ...change,
    after,
    immediate: true,
    routine: !sooner,
    deletes: sooner ? "resources" : undefined,
  };
  if (!canOverrideRules(ctx.actor)) return described;
  const exemption = {
    reason: "",
    guardrails: union(deployment.exemption?.guardrails ?? [], ["expiry" as const]),
  };
  return { ...described, deployment: { ...deployment, exemption }, approvals: [{ role: "admin" }] };
}
