import * as z from "zod";
import { CURRENCIES } from "@/lib/clouds/billing";
import { choice, group, integer, list, toggle, token } from "@/lib/spec/controls";
import { fieldsOf, is, not, when } from "@/lib/spec/field";

const effect = choice(["off", "warn", "approve", "block"], { initial: "off" });
const on = not(is("effect", "off"));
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
  regions: group({ effect, allowed: names }),
  families: group({ effect, allowed: names }),
  nodes: group({ effect, most: when(on, integer({ min: 1 })) }),
  price: group({ effect, limits: when(on, monthlyLimits) }),
  tags: group({ effect, keys: when(on, list(token(), { distinct: true })) }),
  expiry: group({ effect, days: when(on, integer({ min: 1, max: 3650, initial: 30 })) }),
  openPorts: group({ effect }),
  budget: group({ effect }),
  template: group({ effect }),
};

export const Policy = z.object({ ...approvalShape, ...guardrailShape });
export type Policy = z.infer<typeof Policy>;
export type Guardrail = keyof typeof guardrailShape;
export type Effect = Exclude<z.infer<typeof effect>, "off">;
export type MonthlyLimits = z.infer<typeof monthlyLimits>;

export const POLICY_FIELDS = fieldsOf(Policy.shape);

export const REVIEW_KINDS = ["request", "comment", "approve", "reject"] as const;

export type ApprovalReason = "everyRun" | "destructive" | "abovePrice" | Guardrail;
