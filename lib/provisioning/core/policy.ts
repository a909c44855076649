import * as z from "zod";
import { CURRENCIES } from "@/lib/clouds/billing";
import type { Role } from "@/lib/identity/core/role-names";
import { isKeyOf } from "@/lib/platform/json";
import { choice, group, integer, list, toggle, token } from "@/lib/spec/controls";
import { fieldsOf, is, not, when } from "@/lib/spec/field";

const effect = choice(["off", "warn", "approve", "block"], { initial: "off" });
const on = not(is("effect", "off"));
const roles = when(on, list(choice(["member", "operator", "admin"]), { distinct: true }).optional());
const names = when(on, list(token({ tidy: (typed) => typed.toLowerCase() }), { distinct: true }));
const monthlyLimits = list(
  group({
    currency: choice(CURRENCIES, { initial: "CNY" }),
    monthly: integer({ min: 1, max: 1e9 }),
  }),
  { distinct: "currency", max: 3 },
);

export const approvalShape = {
  approvers: choice(["admin", "operator"], { initial: "admin", cards: true }),
  everyRun: toggle({ initial: false }),
  destructive: toggle({ initial: false }),
  abovePrice: monthlyLimits.optional(),
};

export const guardrailShape = {
  regions: group({ effect, allowed: names, roles }),
  families: group({ effect, allowed: names, roles }),
  nodes: group({ effect, most: when(on, integer({ min: 1 })), roles }),
  price: group({ effect, limits: when(on, monthlyLimits), roles }),
  tags: group({ effect, keys: when(on, list(token(), { distinct: true })), roles }),
  expiry: group({ effect, days: when(on, integer({ min: 1, max: 3650, initial: 30 })), roles }),
  openPorts: group({ effect, roles }),
  budget: group({ effect, roles }),
  template: group({ effect, roles }),
};

export const Policy = z.object({ ...approvalShape, ...guardrailShape });
export type Policy = z.infer<typeof Policy>;
export type Guardrail = keyof typeof guardrailShape;
export type Effect = Exclude<z.infer<typeof effect>, "off">;
export type MonthlyLimits = z.infer<typeof monthlyLimits>;

export const POLICY_FIELDS = fieldsOf(Policy.shape);

export const REVIEW_KINDS = ["request", "comment", "approve", "reject"] as const;

export type ApprovalReason = "everyRun" | "destructive" | "abovePrice" | Guardrail;

export const GUARDRAILS = Object.keys(guardrailShape).filter((name) => isKeyOf(guardrailShape, name));

export interface Exemption {
  guardrails: Guardrail[];
  reason: string;
}

/** Turns off the guardrails that do not bind this role or deployment. All bind someone who has left the team. */
export function bindingOn(policy: Policy, role: Role | undefined, exemption?: Exemption | null): Policy {
  const binds = (name: Guardrail): boolean =>
    !exemption?.guardrails.includes(name) &&
    (!role || role === "viewer" || (policy[name].roles?.includes(role) ?? true));
  return {
    ...policy,
    ...Object.fromEntries(GUARDRAILS.filter((name) => !binds(name)).map((name) => [name, { effect: "off" }])),
  };
}
