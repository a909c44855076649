import { Decimal } from "decimal.js";
import { compact, difference, uniq } from "es-toolkit";
import type { SpecLimits } from "@/lib/blueprints/blueprint";
import { type Amounts, hasUnknownLines, type Price } from "@/lib/blueprints/price";
import type { Issue } from "@/lib/platform/issues";
import { type Guardrail, GUARDRAILS, type MonthlyLimits, type Policy } from "../core/policy";
import type { Finding } from "../core/verdict";

/** A subject holds all that the guardrails ask about a spec. */
export interface Subject {
  region: string;
  limits: SpecLimits;
  /** This many nodes run, and are paid for, without autoscaling. */
  minNodes: number;
  price: Price;
  /** This is absent where the blueprint cannot carry tags. */
  tags: Record<string, string> | undefined;
  daysToLive: number | undefined;
  fromLockedTemplate: boolean;
}

type Breach = Pick<Issue, "code" | "params">;

/** `ecs.g7` holds `ecs.g7.large` but not `ecs.g7a.large`, which `ecs.g7*` does. */
function isInFamily(instanceType: string, family: string): boolean {
  const type = instanceType.toLowerCase();
  if (family.endsWith("*")) return type.startsWith(family.slice(0, -1));
  return type.startsWith(family) && /^($|[._-])/.test(type.slice(family.length));
}

function fullScale(price: Price): Amounts[] {
  return price.fullScale ?? price.totals;
}

/** A price that is partly unknown, or in a currency without a limit, cannot be shown to be within it. */
export function priceBreach(price: Price, limits: MonthlyLimits): Breach | undefined {
  const totals = fullScale(price).map((total) => ({
    ...total,
    limit: limits.find(({ currency }) => currency === total.currency)?.monthly,
  }));
  const over = totals.find(({ monthly, limit }) => limit && new Decimal(monthly).gt(limit));
  if (over)
    return {
      code: "overPrice",
      params: { amount: over.monthly, limit: Number(over.limit), currency: over.currency },
    };
  return hasUnknownLines(price) || totals.some(({ limit }) => !limit) ? { code: "priceUnknown" } : undefined;
}

const CHECKS: {
  [Name in Guardrail]: (rule: Policy[Name], subject: Subject) => (Breach | false | undefined)[];
} = {
  regions: ({ allowed = [] }, { region }) => [
    !allowed.includes(region) && {
      code: "regionNotAllowed",
      params: { value: region, values: allowed.join(", ") },
    },
  ],
  families: ({ allowed = [] }, { limits }) => [
    ...uniq(limits.instanceTypes).map(
      (value) =>
        !allowed.some((family) => isInFamily(value, family)) && {
          code: "familyNotAllowed",
          params: { value, values: allowed.join(", ") },
        },
    ),
    limits.anyType && { code: "familyOpen" },
  ],
  nodes: ({ most: limit = 0 }, { limits }) => [
    limits.maxNodes > limit && { code: "tooManyNodes", params: { count: limits.maxNodes, limit } },
  ],
  price: ({ limits = [] }, { price }) => [priceBreach(price, limits)],
  tags: ({ keys = [] }, { tags }) =>
    keys.map(
      (value) =>
        tags && !(Object.hasOwn(tags, value) && tags[value]) && { code: "tagMissing", params: { value } },
    ),
  expiry: ({ days = 0 }, { daysToLive = Infinity }) => [
    daysToLive > days && { code: "expiryRequired", params: { limit: days } },
  ],
  openPorts: (_rule, { limits }) =>
    (limits.exposed ?? []).map((value) => ({ code: "portsOpen", params: { value } })),
  // Budgets are checked against the whole change in the gate, and not against one spec.
  budget: () => [],
  template: (_rule, { fromLockedTemplate }) => [!fromLockedTemplate && { code: "templateRequired" }],
};

function check<Name extends Guardrail>(
  guardrail: Name,
  policy: Pick<Policy, Guardrail>,
  subject: Subject,
): Finding[] {
  const { effect } = policy[guardrail];
  if (effect === "off") return [];
  return compact(CHECKS[guardrail](policy[guardrail], subject)).map((breach) => ({
    ...breach,
    path: "",
    guardrail,
    // Some blueprints never have a whole price. A block would rule them out for good.
    effect: breach.code === "priceUnknown" && effect === "block" ? "approve" : effect,
  }));
}

function crossed(policy: Policy, subject: Subject): Finding[] {
  return GUARDRAILS.flatMap((name) => check(name, policy, subject));
}

/** Tells whether a change can cost more than what runs now. Where a price is unknown, any new type can. */
function grows(next: Subject, running: Subject | undefined): boolean {
  if (!running || next.limits.maxNodes > running.limits.maxNodes) return true;
  const before = (currency: string): string =>
    fullScale(running.price).find((total) => total.currency === currency)?.monthly ?? "0";
  return (
    fullScale(next.price).some(({ currency, monthly }) => new Decimal(monthly).gt(before(currency))) ||
    (hasUnknownLines(next.price) &&
      difference(next.limits.instanceTypes, running.limits.instanceTypes).length > 0)
  );
}

function atSmallest(subject: Subject): Subject {
  return {
    ...subject,
    limits: { ...subject.limits, maxNodes: subject.minNodes },
    price: { ...subject.price, fullScale: undefined },
  };
}

/** Gives the spec at full scale if the change raises that, or else at its smallest if it raises that. */
export function grownScale(next: Subject, running: Subject | undefined): Subject | undefined {
  if (grows(next, running)) return next;
  return running && grows(atSmallest(next), atSmallest(running)) ? atSmallest(next) : undefined;
}

/** A guardrail that the running spec crosses too only warns unless the change grows, so scaling down passes. */
export function findingsOf(policy: Policy, next: Subject, running: Subject | undefined): Finding[] {
  const among = (subject: Subject | undefined, { code, params }: Finding): Finding | undefined =>
    subject &&
    crossed(policy, subject).find((one) => one.code === code && one.params?.value === params?.value);
  const grown = grownScale(next, running);
  return crossed(policy, next).map(
    (finding) =>
      among(grown, finding) ?? (among(running, finding) ? { ...finding, effect: "warn" } : finding),
  );
}
