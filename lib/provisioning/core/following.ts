import { Decimal } from "decimal.js";
import { atFullScale, hasUnknownLines, type Price } from "@/lib/blueprints/price";
import type { PodConsent } from "@/lib/clouds/controls";
import type { Problem } from "@/lib/platform/errors";
import type { JsonObject } from "@/lib/platform/json";
import type { Money } from "@/lib/platform/money";

/** The gate has cleared every move of the advisor that keeps to these. */
export interface FollowingBounds {
  /** This percentage of the node-hours may be missing. */
  tolerance: number;
  instanceTypes: string[];
  zones: string[];
  /** A month may cost this much at full scale. */
  limit: Money;
}

/** A deployment that follows the advisor is moved by it without a person. */
export interface Following extends FollowingBounds {
  consent: PodConsent & { timeoutMinutes: number };
  setBy: string;
  /** The balance counts from this time. */
  since: string;
  /** The moves have changed these fields of the spec, which a person last gave these values. */
  beforeMoves: JsonObject;
  /** The deployment was protected, so its name was typed for the rolls. */
  nameTyped: boolean;
  decidedAt?: string;
  /** The last decision may have left nodes on demand that should be on spot. */
  rollDue?: boolean;
  /** This kept the advisor from its last decision or roll. */
  problem?: Problem;
}

export function isWithin(price: Price | null, { amount, currency }: Money): boolean {
  if (!price || hasUnknownLines(price)) return false;
  return atFullScale(price).totals.every(
    (total) => total.currency === currency && new Decimal(total.monthly).lte(amount),
  );
}
