import { differenceInMinutes } from "date-fns";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import type { Price } from "@/lib/blueprints/price";
import type { Services } from "@/lib/identity/core/context";
import type { Account } from "@/lib/identity/tables";
import type { JsonObject } from "@/lib/platform/json";
import { initialValues } from "@/lib/spec/read";
import { Policy, POLICY_FIELDS } from "../core/policy";
import type { Deployment } from "../tables";
import { type Finding, findingsOf, grownScale, type Subject } from "./findings";
import { policyOf } from "./team-policy";

/** A spec and its price. */
export interface Priced {
  spec: JsonObject;
  price: Price;
}

export interface Case {
  blueprint: Blueprint;
  account: Account;
  deployment: Pick<Deployment, "region" | "expiresAt" | "lifetimeDays" | "lock"> & { id?: string };
  next: Priced;
  running: Priced | undefined;
  /** What runs already comes under Slipway now, so its expiry is a new choice. */
  imports?: boolean;
}

export interface Judgement {
  policy: Policy;
  findings: Finding[];
  /** The price to hold against a limit, if the change can cost more than what runs now. */
  grownPrice: Price | undefined;
}

async function isBudgetSpent(
  { db, spentBudgets }: Services,
  { account, deployment, next }: Case,
): Promise<boolean> {
  const currencies = next.price.totals.map(({ currency }) => currency);
  return (await spentBudgets(db, account.teamId)).some(
    ({ deploymentId, sandbox, currency }) =>
      (!deploymentId || deploymentId === deployment.id) &&
      sandbox === account.sandbox &&
      (currencies.length === 0 || currencies.includes(currency)),
  );
}

/** Holds a spec against the team's guardrails as they are now. It asks no cloud, so it can run in a transaction. */
export async function judge(services: Services, judged: Case): Promise<Judgement> {
  const {
    blueprint,
    account,
    deployment: { region, expiresAt, lifetimeDays, lock },
  } = judged;
  // The sample fleet is made up, and has to build unattended.
  const policy =
    account.sample === "building"
      ? Policy.parse(initialValues(POLICY_FIELDS))
      : await policyOf(services.db, account.teamId);
  const budgetSpent = policy.budget.effect !== "off" && (await isBudgetSpent(services, judged));
  const subjectOf = ({ spec, price }: Priced): Subject => ({
    region,
    price,
    budgetSpent,
    reach: blueprint.reach(spec),
    fewestNodes: blueprint.fleet(spec, [])?.wanted ?? 0,
    tags: blueprint.tagField ? blueprint.tags(spec) : undefined,
    daysToLive: expiresAt
      ? Math.max(lifetimeDays ?? 0, differenceInMinutes(expiresAt, new Date()) / (24 * 60))
      : undefined,
    fromLockedTemplate: lock !== null,
  });
  const next = subjectOf(judged.next);
  const running = judged.running && {
    ...subjectOf(judged.running),
    ...(judged.imports && { daysToLive: 0 }),
  };
  return {
    policy,
    findings: findingsOf(policy, next, running),
    grownPrice: grownScale(next, running)?.price,
  };
}
