import { differenceInMinutes } from "date-fns";
import { Decimal } from "decimal.js";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import type { Price } from "@/lib/blueprints/price";
import { budgetsOf } from "@/lib/costs/budgets";
import type { Db } from "@/lib/db/connection";
import type { Account, Deployment } from "@/lib/db/schema";
import type { JsonObject } from "@/lib/json";
import { initialValues } from "@/lib/spec/read";
import { type Finding, findingsOf, grows, type Subject } from "./findings";
import { Policy, POLICY_FIELDS } from "./policy";
import { policyOf } from "./store";

/** A spec and its price. */
export interface Priced {
  spec: JsonObject;
  price: Price;
}

export interface Case {
  blueprint: Blueprint;
  account: Account;
  deployment: Pick<Deployment, "region" | "expiresAt" | "lock"> & { id?: string };
  next: Priced;
  running: Priced | undefined;
}

export interface Judgement {
  policy: Policy;
  findings: Finding[];
  growing: boolean;
}

async function isBudgetSpent(db: Db, { account, deployment, next }: Case): Promise<boolean> {
  const currencies = next.price.totals.map(({ currency }) => currency);
  return (await budgetsOf(db, account.teamId, new Date())).some(
    ({ deploymentId, sandbox, currency, monthly, outlook }) =>
      (!deploymentId || deploymentId === deployment.id) &&
      sandbox === account.sandbox &&
      (currencies.length === 0 || currencies.includes(currency)) &&
      new Decimal(outlook.billed).gte(monthly),
  );
}

/** Holds a spec against the team's guardrails as they are now. It asks no cloud, so it can run in a transaction. */
export async function judge(db: Db, judged: Case): Promise<Judgement> {
  const {
    blueprint,
    account,
    deployment: { region, expiresAt, lock },
  } = judged;
  // The sample fleet is made up, and has to build unattended.
  const policy =
    account.sample === "building"
      ? Policy.parse(initialValues(POLICY_FIELDS))
      : await policyOf(db, account.teamId);
  const budgetSpent = policy.budget.effect !== "off" && (await isBudgetSpent(db, judged));
  const subjectOf = ({ spec, price }: Priced): Subject => ({
    region,
    price,
    budgetSpent,
    reach: blueprint.reach(spec),
    tags: blueprint.tagField ? blueprint.tags(spec) : undefined,
    daysToLive: expiresAt ? differenceInMinutes(expiresAt, new Date()) / (24 * 60) : undefined,
    fromLockedTemplate: lock !== null,
  });
  const [next, running] = [subjectOf(judged.next), judged.running && subjectOf(judged.running)];
  return { policy, findings: findingsOf(policy, next, running), growing: grows(next, running) };
}
