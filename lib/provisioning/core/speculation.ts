import type { Price } from "@/lib/blueprints/price";
import type { Failure } from "@/lib/engine/types";
import type { Money } from "@/lib/platform/money";
import type { RunPlan } from "./plan";
import type { Verdict } from "./verdict";

/** The result says what a run of the same spec would show now. */
export interface SpeculativeResult {
  /** Applying the spec would change something. */
  changes: boolean;
  plan: RunPlan | null;
  priceBefore: Price | null;
  priceAfter: Price | null;
  monthlyChange?: Money;
  /** The gate would say this. It is null if there is nothing to apply. */
  clearance: Verdict | null;
  failure: Failure | null;
  /** These deployments do not exist yet, so their ids could not be checked. */
  waitsFor: string[];
}
