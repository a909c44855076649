/** What a price takes: so much at once, then so much an hour. */
export interface Rate {
  currency: string;
  hourly: string;
  upfront: string;
}

export interface Share {
  costCentreId: string | null;
  percent: string;
}

/** What one deployment is to spend from now on. */
export interface Spending {
  teamId: string;
  sandbox: boolean;
  deploymentId: string | undefined;
  ownerId: string;
  shares: Share[];
  /** One for each currency. */
  rates: Rate[];
  /** With all autoscaling at its maximum. */
  fullScale: Rate[];
  /** Where a scaling has an end: when, and what it costs after. */
  then?: { at: Date; rates: Rate[] };
  /** Null if it runs on for good. */
  endsAt: Date | null;
}

/** One budget, in the period in which the spending leaves least of it. */
export interface BudgetCheck {
  id: string;
  /** Of its deployment, cost centre or person. Empty for the team's. */
  name: string;
  currency: string;
  /** It blocks, whatever the policy says. */
  blocks: boolean;
  from: string;
  to: string;
  amount: string;
  spent: string;
  /** By the other deployments, until they expire or the period ends. */
  committed: string;
  needed: string;
  /** After all three. Negative if the spending does not fit. */
  left: string;
  leftAtFullScale: string;
  /** This month's bills alone have used it up. */
  exhausted: boolean;
}
