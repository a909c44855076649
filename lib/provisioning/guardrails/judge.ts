import { differenceInMinutes } from "date-fns";
import { pick } from "es-toolkit";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import type { Price } from "@/lib/blueprints/price";
import { CLOUD_PROFILES } from "@/lib/clouds/registry";
import type { Services } from "@/lib/identity/core/context";
import type { Role } from "@/lib/identity/core/role-names";
import type { BudgetCheck, Share } from "@/lib/identity/core/spending";
import type { Account } from "@/lib/identity/tables";
import type { JsonObject } from "@/lib/platform/json";
import { initialValues } from "@/lib/spec/read";
import { bindingOn, Policy, POLICY_FIELDS } from "../core/policy";
import type { Deployment } from "../tables";
import { type Finding, findingsOf, grownScale, type Subject } from "./findings";
import { endOf, ratesOf } from "./spending";
import { policyOf } from "./team-policy";

/** A spec and its price. */
export interface Priced {
  spec: JsonObject;
  price: Price;
}

export interface Case {
  blueprint: Blueprint;
  account: Account;
  deployment: Pick<Deployment, "region" | "expiresAt" | "lifetimeDays" | "lock" | "ownerId"> &
    Partial<Pick<Deployment, "id" | "exemption" | "protected">>;
  /** Of whoever asks for it. */
  role: Role | undefined;
  shares: Share[];
  /** When its sizes go back to those that run now. */
  until?: Date | null;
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
  /** Every budget that it falls under. */
  budgets: BudgetCheck[];
}

function budgetsFor(
  { db, checkBudgets }: Services,
  { account, deployment, shares, running, until }: Case,
  price: Price,
): Promise<BudgetCheck[]> {
  const before = running?.price;
  // Nothing is known of it but the currency.
  const unpriced = [
    { currency: CLOUD_PROFILES[account.cloud].currency(account.details), hourly: "0", upfront: "0" },
  ];
  return checkBudgets(db, {
    ...pick(account, ["teamId", "sandbox"]),
    deploymentId: deployment.id,
    ownerId: deployment.ownerId,
    shares,
    rates: price.totals.length > 0 ? ratesOf(price, before) : unpriced,
    fullScale: ratesOf(price, before, true),
    then: until && before ? { at: until, rates: ratesOf(before, before) } : undefined,
    endsAt: endOf(deployment),
  });
}

/** Holds a spec against the team's guardrails as they are now. It asks no cloud, so it can run in a transaction. */
export async function judge(services: Services, judged: Case): Promise<Judgement> {
  const {
    blueprint,
    account,
    deployment: { region, expiresAt, lifetimeDays, lock, exemption },
  } = judged;
  // The sample fleet is made up, and has to build unattended.
  const policy =
    account.sample === "building"
      ? Policy.parse(initialValues(POLICY_FIELDS))
      : bindingOn(await policyOf(services.db, account.teamId), judged.role, exemption);
  const budgets = await budgetsFor(services, judged, judged.next.price);
  const unbound = account.sample === "building" || exemption?.guardrails.includes("budget");
  const subjectOf = ({ spec, price }: Priced): Subject => ({
    region,
    price,
    budgets: unbound ? [] : budgets,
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
    budgets,
    findings: findingsOf(policy, next, running),
    grownPrice: grownScale(next, running)?.price,
  };
}
