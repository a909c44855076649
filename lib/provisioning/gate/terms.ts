import { union } from "es-toolkit";
import type { Context } from "@/lib/identity/core/context";
import { canOverrideRules } from "@/lib/identity/core/roles";
import type { Deployment } from "../tables";
import { type Change, unchanged } from "./change";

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
