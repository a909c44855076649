import type { Money } from "@/lib/platform/money";

/** A rate is what is billed by the hour in one currency. */
export interface Rate {
  currency: string;
  hourly: string;
  /** This is the hourly cost with all autoscaling at its maximum. */
  fullScale: string;
}

export interface Share {
  costCentreId: string | null;
  percent: string;
}

/** Spend counts in the budgets of this owner and these cost centres, besides those of its team and deployment. */
export interface Payer {
  ownerId: string;
  shares: Share[];
}

/** This is what a deployment will cost from now on, given its spec, expiry, schedule and scale-back. */
export interface Spending extends Payer {
  /** This is the quote for what runs now. The real fleet can cost more or less. */
  baseline: Rate[];
  /** These subscriptions are still to be ordered. */
  upfront: Money[];
  /** Splits a span of time into the hours that the deployment runs at each set of rates. */
  stretches(from: Date, to: Date): { rates: Rate[]; hours: number }[];
}

/** An outlay is spend that no spec shows: a job, or nodes that are added by hand. A null id means the deployment's own. */
export interface Outlay {
  memberId: string | null;
  costCentreId: string | null;
  currency: string;
  hourly: string;
  /** This is the cost of the idle part of the nodes that start for a job. The deployment pays it. */
  idleHourly?: string;
  /** The hours are null if the outlay lasts as long as the deployment. */
  hours: number | null;
  upfront: string;
  /** The outlay can take the deployment past its cost at full scale. */
  beyondLimits: boolean;
}

/** The gate describes a change to the budgets in this form. */
export interface BudgetQuestion {
  teamId: string;
  sandbox: boolean;
  /** The change is billed in these currencies, even if its price is unknown. */
  currencies: string[];
  deploymentId: string | undefined;
  before: Spending | undefined;
  after: Spending;
  outlay: Outlay | undefined;
  /** The money has to last this long, or else to the end of the budget's period. */
  hours: number | undefined;
}

/** A check covers one budget, in the period in which the change leaves least of it. */
export interface BudgetCheck {
  id: string;
  /** A budget is named after its deployment, cost centre or person. The team's has an empty name. */
  name: string;
  currency: string;
  /** The budget refuses what does not fit, whatever the policy says. */
  blocks: boolean;
  from: string;
  to: string;
  amount: string;
  spent: string;
  /** Everything else will spend this much, until it expires or the period ends. */
  committed: string;
  needed: string;
  /** This remains after `spent`, `committed` and `needed`. It is negative if the change does not fit. */
  left: string;
  leftAtFullScale: string;
  /** The change takes more of the budget than is taken now. */
  adds: boolean;
  /** Bills and estimates have already used the budget up. */
  exhausted: boolean;
  /** The budget's last day has passed, and no other has replaced it. */
  ended: boolean;
}
