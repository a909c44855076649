import type { Money } from "@/lib/platform/money";

/** What is billed by the hour in one currency. */
export interface Rate {
  currency: string;
  hourly: string;
  /** With all autoscaling at its maximum. */
  fullScale: string;
}

export interface Share {
  costCentreId: string | null;
  percent: string;
}

/** Whose budgets some spend counts in, apart from its team's and its deployment's. */
export interface Payer {
  ownerId: string;
  shares: Share[];
}

/** What a deployment's spec, expiry, schedule and scale-back come to from now on. */
export interface Spending extends Payer {
  /** What runs now, quoted together with the stretches. The fleet can cost more or less than this. */
  baseline: Rate[];
  /** The subscriptions that are still to be ordered. */
  upfront: Money[];
  /** For how many of the hours between two times it runs at which rates. */
  stretches(from: Date, to: Date): { rates: Rate[]; hours: number }[];
}

/** Spend that no spec shows: a job, or nodes that are added by hand. What is null follows the deployment. */
export interface Outlay {
  memberId: string | null;
  costCentreId: string | null;
  currency: string;
  hourly: string;
  /** What it leaves idle of the nodes that start for it. That follows the deployment. */
  idleHourly?: string;
  /** Null if it lasts as long as the deployment. */
  hours: number | null;
  upfront: string;
  /** It can take the deployment past its cost at full scale. */
  beyondLimits: boolean;
}

/** A change, as the budgets see it. */
export interface BudgetQuestion {
  teamId: string;
  sandbox: boolean;
  /** Those that it is billed in, even if its price is unknown. */
  currencies: string[];
  deploymentId: string | undefined;
  before: Spending | undefined;
  after: Spending;
  outlay: Outlay | undefined;
  /** For how long the money has to last. Without it, to the end of the budget's period. */
  hours: number | undefined;
}

/** One budget, in the period in which the change leaves least of it. */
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
  /** By everything else, until it expires or the period ends. */
  committed: string;
  needed: string;
  /** After all three. Negative if the change does not fit. */
  left: string;
  leftAtFullScale: string;
  /** The change takes more of it than is taken now. */
  adds: boolean;
  /** Bills and estimates have used it up already. */
  exhausted: boolean;
  /** Its last day has passed, and no other has taken its place. */
  ended: boolean;
}
