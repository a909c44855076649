import { sumBy } from "es-toolkit";
import type { Payer } from "@/lib/identity/core/spending";
import type { SpendCurrency } from "@/lib/platform/money";

/** A scope says whose spend a budget or a forecast covers. With none of the three ids, it is the whole team's. */
export interface BudgetScope extends SpendCurrency {
  teamId: string;
  deploymentId?: string | null;
  costCentreId?: string | null;
  userId?: string | null;
  /** Gives the rate at which a currency counts in the scope today, or nothing if it does not count. */
  rateOf(currency: string): string | undefined;
}

/** Gives a job's payer. A job without a member or a cost centre takes its deployment's. */
export function payerOf(
  { memberId, costCentreId }: { memberId: string | null; costCentreId: string | null },
  deployment: Payer,
): Payer {
  return {
    ownerId: memberId ?? deployment.ownerId,
    shares: costCentreId ? [{ costCentreId, percent: "100" }] : deployment.shares,
  };
}

/** Gives the share, from 0 to 1, of this payer's spend in a deployment that counts in the scope. */
export function weightIn(
  scope: BudgetScope,
  deploymentId: string | undefined,
  { ownerId, shares }: Payer,
): number {
  if (scope.costCentreId)
    return sumBy(shares, ({ costCentreId, percent }) =>
      costCentreId === scope.costCentreId ? Number(percent) / 100 : 0,
    );
  return Number(
    (!scope.deploymentId || scope.deploymentId === deploymentId) &&
      (!scope.userId || scope.userId === ownerId),
  );
}
