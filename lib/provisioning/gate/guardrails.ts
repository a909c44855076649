import { differenceInMinutes } from "date-fns";
import { compact, uniqBy } from "es-toolkit";
import type { Price } from "@/lib/blueprints/price";
import type { Policy } from "../core/policy";
import type { Priced, Terms } from "../core/setup";
import type { Finding } from "../core/verdict";
import { findingsOf, grownScale, type Subject } from "../guardrails/findings";
import type { Change } from "./change";

function daysToLive({ expiresAt, lifetimeDays }: Terms): number | undefined {
  return expiresAt
    ? Math.max(lifetimeDays ?? 0, differenceInMinutes(expiresAt, new Date()) / (24 * 60))
    : undefined;
}

function subjectOf({ blueprint, deployment, after }: Change, { spec, price }: Priced): Subject {
  return {
    region: deployment.region,
    price,
    limits: blueprint.limits(spec),
    minNodes: blueprint.fleet(spec, [])?.wanted ?? 0,
    tags: blueprint.tagField ? blueprint.tags(spec) : undefined,
    daysToLive: daysToLive(after.terms),
    fromLockedTemplate: deployment.lock !== null,
  };
}

/** Tells whether the change's result can cost more than `other`. */
export function exceeds(change: Change, other: Priced | undefined): boolean {
  return grownScale(subjectOf(change, change.after), other && subjectOf(change, other)) !== undefined;
}

/** Lists the prices of the change's results that can cost more than what runs now. */
export function grownPrices(change: Change): Price[] {
  const running = change.before && subjectOf(change, change.before);
  return compact([change.after, change.scaledBack]).flatMap(
    (result) => grownScale(subjectOf(change, result), running)?.price ?? [],
  );
}

export function guardrailFindings(policy: Policy, change: Change): Finding[] {
  const { before, after, scaledBack, adopts } = change;
  const protects = after.terms.protected && before?.terms.protected === false;
  const end = ({ expiresAt }: Terms): number => Number(expiresAt ?? Infinity);
  // A longer life is a new choice, even where the present one is too long already.
  const chosen = adopts || protects || (before && end(after.terms) > end(before.terms));
  const running = before && { ...subjectOf(change, before), ...(chosen && { daysToLive: 0 }) };
  const findings = compact([after, scaledBack]).flatMap((result) =>
    findingsOf(policy, { ...subjectOf(change, result), ...(protects && { daysToLive: undefined }) }, running),
  );
  return uniqBy(findings, (finding) => JSON.stringify(finding));
}
