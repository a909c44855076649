import { sumBy } from "es-toolkit";
import type { Payer } from "@/lib/identity/core/spending";
import type { SpendCurrency } from "@/lib/platform/money";

/** Whose spend a budget or a forecast is about. With none of the three ids, it is the whole team's. */
export interface Scope extends SpendCurrency {
  teamId: string;
  deploymentId?: string | null;
  costCentreId?: string | null;
  userId?: string | null;
  /** What one of a currency counts for in it today. Nothing if it does not count. */
  rateOf(currency: string): string | undefined;
}

/** A job's payer, where what is null follows its deployment. */
export function payerOf(
  { memberId, costCentreId }: { memberId: string | null; costCentreId: string | null },
  deployment: Payer,
): Payer {
  return {
    ownerId: memberId ?? deployment.ownerId,
    shares: costCentreId ? [{ costCentreId, percent: "100" }] : deployment.shares,
  };
}

/** How much of what this payer spends in a deployment counts in the scope, from 0 to 1. */
export function weightIn(scope: Scope, deploymentId: string | undefined, { ownerId, shares }: Payer): number {
  if (scope.costCentreId)
    return sumBy(shares, ({ costCentreId, percent }) =>
      costCentreId === scope.costCentreId ? Number(percent) / 100 : 0,
    );
  return Number(
    (!scope.deploymentId || scope.deploymentId === deploymentId) &&
      (!scope.userId || scope.userId === ownerId),
  );
}
