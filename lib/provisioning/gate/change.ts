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
import { sharesOf } from "../store/allocations";
import { committedCosting, isCommitted } from "../store/costings";
import { loadDeployment } from "../store/loaded-deployment";
import { lastRun } from "../store/runs";
import type { TemplateLock } from "../store/template-locks";
import type { Deployment } from "../tables";

export interface Approval {
  /** The present role of whoever gave it. */
  role: Role;
  /** What they were asked about. Without it, anything. */
  reasons?: ApprovalReason[];
}

/** The description of anything that can start, stop or delete a machine. It is all that the judge knows. */
export interface Change {
  blueprint: Blueprint;
  account: Account;
  /** A new deployment has no id yet. */
  deployment: Pick<Deployment, "region" | "lock" | "exemption"> & { id?: string };
  shares: Share[];
  /** Whose guardrails bind. All bind someone who has left the team. */
  role: Role | undefined;

  /** Absent if nothing runs. */
  before: Setup | undefined;
  after: Setup;
  /** The price of the machines that run, where a confirmed run has yet to make them those of `before`. */
  running?: Price | null;
  /** What it goes back to, if it scales with an end. */
  scaledBack?: Priced;
  /** What it spends that the spec does not show. */
  outlay?: Outlay;
  /** The outlay has no price, so its amounts say nothing. */
  unpriced?: boolean;
  /** For what a budget can stop again: how long the money has to last. */
  hours?: number;
  /** What runs already comes under Slipway now, so its expiry is a new choice. */
  adopts?: boolean;

  /** `machines` takes in storage. `nodesToReplace` leaves the size as it is. */
  deletes?: "resources" | "machines" | "nodesToReplace";
  /** The jobs that it ends. `unknown`: the cluster did not say, so there may be more. `onNode`: they are one node's. */
  ends?: { jobs: OpenJob[]; unknown?: boolean; onNode?: boolean; agreed: boolean };
  /** It is confirmed by typing the deployment's name. */
  needsName?: boolean;
  /** What a template holds the new spec to. */
  lock?: TemplateLock | null;
  /** What else is known to stand in its way, such as a deployment that depends on what it deletes. */
  obstacles?: Problem[];

  /** Daily work within limits that are cleared, such as a job. The approval of every run does not cover it. */
  routine?: boolean;
  /** Nobody can be asked to approve it, so it is refused where it needs that. */
  immediate?: boolean;
  approvals?: Approval[];
  /** A result that was approved in advance. */
  standing?: Priced;
}

/** A change that leaves the deployment as it is, or as its confirmed run will. Others are described from it. */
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
