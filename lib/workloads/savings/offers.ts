import { Decimal } from "decimal.js";
import { safeguardsGivenUp } from "@/lib/blueprints/advised-spec";
import { priceOfExisting } from "@/lib/blueprints/partial-price";
import { HOURS_PER_MONTH, NO_COST } from "@/lib/blueprints/price";
import { monthlyChange, priceOf } from "@/lib/blueprints/quote-price";
import type { Catalog } from "@/lib/clouds/types";
import type { Context } from "@/lib/identity/core/context";
import type { FleetNode } from "@/lib/monitoring/tables";
import { isError } from "@/lib/platform/issues";
import type { JsonObject } from "@/lib/platform/json";
import { type Money, totalsOf } from "@/lib/platform/money";
import type { LoadedDeployment } from "@/lib/provisioning/store/loaded-deployment";
import { changedFields } from "@/lib/spec/changed-fields";
import { replaces } from "@/lib/spec/field";
import type { NoAction, Offer, SavingAction, SavingKind } from "../core/savings";

/** A candidate is a running deployment in which savings are looked for. */
export interface Candidate extends LoadedDeployment {
  ctx: Context;
  catalog: Catalog;
  /** These worker nodes run. */
  nodes: FleetNode[];
  now: Date;
}

/** Turns a changed spec into an edit, unless it is faulty or would replace anything. */
export function editTo(
  { blueprint, revision: { spec } }: LoadedDeployment,
  changed: JsonObject,
): SavingAction | undefined {
  const { values, issues } = blueprint.read(changed, spec);
  if (issues.some(isError) || blueprint.edits(spec, values).some(({ change }) => replaces(change)))
    return undefined;
  const names = changedFields(spec, values);
  return { kind: "edit", fields: Object.fromEntries(names.map((name) => [name, values[name] ?? null])) };
}

function specAfter({ blueprint, revision: { spec } }: LoadedDeployment, fields: JsonObject): JsonObject {
  return blueprint.read({ ...spec, ...fields }, spec).values;
}

/** Quotes the action as its plan will. It gives nothing if a month would not be known to cost less. */
export async function savedBy(
  loaded: LoadedDeployment,
  catalog: Catalog,
  action: SavingAction,
): Promise<Money | undefined> {
  const { blueprint, revision, deployment } = loaded;
  const before = await priceOf(blueprint, revision.spec, catalog);
  const kept = deployment.resources.filter(({ type }) => blueprint.resourceTypes[type]?.holdsData);
  const after =
    action.kind === "edit"
      ? await priceOf(blueprint, specAfter(loaded, action.fields), catalog)
      : kept.length > 0
        ? priceOfExisting(blueprint, kept, [before])
        : NO_COST;
  const change = monthlyChange(before, after);
  return change && Number(change.amount) < 0
    ? { ...change, amount: new Decimal(change.amount).neg().toFixed() }
    : undefined;
}

function offerOn(
  { deployment: { id, name }, revision }: Candidate,
  kind: SavingKind,
  evidence: Offer["evidence"],
  saved: Money | undefined,
): Offer {
  return {
    kind,
    evidence,
    name,
    subject: id,
    deploymentId: id,
    revision: revision.number,
    action: null,
    noAction: null,
    warnings: [],
    monthly: saved?.amount ?? null,
    currency: saved?.currency ?? null,
  };
}

export function offerWithout(
  candidate: Candidate,
  kind: SavingKind,
  evidence: Offer["evidence"],
  noAction: NoAction,
  saved: Money | undefined,
): Offer {
  return { ...offerOn(candidate, kind, evidence, saved), noAction };
}

/** Offers an action only if its plan would show a saving. */
export async function offerWith(
  candidate: Candidate,
  kind: SavingKind,
  evidence: Offer["evidence"],
  action: SavingAction | undefined,
): Promise<Offer | undefined> {
  const { blueprint, revision, catalog, deployment } = candidate;
  // The spec's price counts stopped machines, which are not billed.
  const saved = action && !deployment.priceWhileStopped && (await savedBy(candidate, catalog, action));
  if (!action || !saved) return undefined;
  const warnings =
    action.kind === "edit"
      ? await safeguardsGivenUp(blueprint, revision.spec, specAfter(candidate, action.fields), catalog)
      : [];
  return { ...offerOn(candidate, kind, evidence, saved), action, warnings };
}

/** Gives what these nodes cost in a month, if all of them have a price in one currency. */
export function monthOf(nodes: FleetNode[]): Money | undefined {
  const rates = nodes.flatMap(({ hourly: amount, currency }) =>
    amount && currency ? [{ amount, currency }] : [],
  );
  const [total, other] = totalsOf(rates);
  return total && !other && rates.length === nodes.length
    ? { ...total, amount: new Decimal(total.amount).times(HOURS_PER_MONTH).toFixed(2) }
    : undefined;
}
