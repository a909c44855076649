import { differenceInDays, differenceInHours, max, addMonths } from "date-fns";
import { Decimal } from "decimal.js";
import { and, between, eq, ne, sql } from "drizzle-orm";
import { mapValues, omit, sum, sumBy } from "es-toolkit";
import { sizeKey } from "@/lib/blueprints/size-key";
import { WINDOW_HOURS } from "@/lib/monitoring/advisor/next-move";
import { getAdvice } from "@/lib/monitoring/spot/get-advice";
import { dayOf, shiftDay } from "@/lib/platform/calendar";
import { countOf } from "@/lib/platform/db/rows";
import { objectOrEmpty } from "@/lib/platform/json";
import type { Money } from "@/lib/platform/money";
import { type Sizes, sizesOf, withSizes } from "@/lib/provisioning/core/sizes";
import type { NoAction, Offer, SavingAction } from "../core/savings";
import { lastSeenNodes } from "../store/open-workload";
import { nodeUse } from "../tables";
import { type Candidate, editTo, monthOf, offerWith, offerWithout } from "./offers";

const IDLE_HOURS = 24;
const REQUEST_DAYS = 7;
const MIN_REQUEST_DAYS = 3;
/** A pool is mostly empty below the first share, and is sized to be filled to the second. */
const [EMPTY_BELOW, FILLED_TO] = [0.5, 0.7];
const STEADY_DAYS = 14;
/** A smaller saving is within what a market moves in a week. */
const MIN_ADVICE_SHARE = 0.05;

/** Gives the sizes that keep nodes running whatever the load, which an autoscaler's limits do not. */
function floorsOf({ blueprint, revision: { spec } }: Candidate): Sizes {
  const limits = blueprint.autoscalers(spec).flatMap(({ limits }) => limits.map(sizeKey));
  return omit(sizesOf(blueprint, spec), limits);
}

function atMost(candidate: Candidate, size: number): SavingAction | undefined {
  const { blueprint, revision } = candidate;
  const sizes = mapValues(floorsOf(candidate), (present) => Math.min(present, size));
  return editTo(candidate, withSizes(blueprint, revision.spec, sizes));
}

/** A smaller size does not say which nodes go, so there is an action only where all of them are idle. */
export async function idleMachines(candidate: Candidate): Promise<Offer | undefined> {
  const { nodes, now, deployment, blueprint } = candidate;
  const idle = nodes.filter(
    ({ idleSince, billing }) =>
      billing !== "subscription" && differenceInHours(now, idleSince ?? now) >= IDLE_HOURS,
  );
  if (idle.length === 0) return undefined;
  const hours = differenceInHours(now, max(idle.map(({ idleSince }) => idleSince ?? now)));
  const evidence = { count: idle.length, nodes: nodes.length, hours };
  const without = (why: NoAction): Offer => offerWithout(candidate, "idle", evidence, why, monthOf(idle));
  if (idle.length < nodes.length) return without("someBusy");
  // Instances cannot be scaled to none.
  const destroys = blueprint.workload === "instances";
  if (destroys && deployment.protected) return without("protected");
  return (
    (await offerWith(candidate, "idle", evidence, destroys ? { kind: "destroy" } : atMost(candidate, 0))) ??
    without("notInSpec")
  );
}

/** A pool is judged by its fullest day, or by the present if that is fuller. A day that was not seen whole does not count. */
export async function emptyPool(candidate: Candidate): Promise<Offer | undefined> {
  const { ctx, nodes, now, deployment, blueprint } = candidate;
  if (blueprint.workload !== "pods" || nodes.some(({ billing }) => billing === "subscription"))
    return undefined;
  const today = dayOf(now);
  const days = await ctx.db
    .select({ hours: countOf(nodeUse.hours) })
    .from(nodeUse)
    .where(
      and(
        eq(nodeUse.deploymentId, deployment.id),
        between(nodeUse.day, shiftDay(today, -REQUEST_DAYS), shiftDay(today, -1)),
      ),
    )
    .groupBy(nodeUse.day)
    .having(sql`bool_and(${ne(nodeUse.consumer, "")})`);
  const seen = await lastSeenNodes(ctx.db, deployment.id);
  const present = sumBy(seen, ({ kubernetes }) => (kubernetes ? sum(Object.values(kubernetes.shares)) : 1));
  const requested = Math.max(present, ...days.map(({ hours }) => hours / 24));
  if (days.length < MIN_REQUEST_DAYS || requested >= nodes.length * EMPTY_BELOW) return undefined;
  const size = Math.max(1, Math.ceil(requested / FILLED_TO));
  const evidence = { share: requested / nodes.length, nodes: nodes.length, size, days: days.length };
  return offerWith(candidate, "empty", evidence, atMost(candidate, size));
}

async function savedByTheMonth(
  { catalog }: Candidate,
  nodes: Candidate["nodes"],
): Promise<Money | undefined> {
  const term = { unit: "Month", count: 1 } as const;
  const quotes = await Promise.all(
    nodes.map(({ instanceType, zone }) => catalog.quote({ instanceType, zoneId: zone, term })),
  );
  const hourly = monthOf(nodes);
  if (!hourly || quotes.some((quote) => quote?.currency !== hourly.currency)) return undefined;
  const saved = quotes.reduce((rest, quote) => rest.minus(quote?.amount ?? 0), new Decimal(hourly.amount));
  return saved.gt(0) ? { ...hourly, amount: saved.toFixed(2) } : undefined;
}

/** Nothing is offered for a deployment that is meant to shrink or end within the month. */
export async function steadyNodes(candidate: Candidate): Promise<Offer | undefined> {
  const { nodes, now, deployment, blueprint, revision } = candidate;
  const { schedule, scaleBack, following, expiresAt } = deployment;
  if (schedule || scaleBack || following || Number(expiresAt ?? Infinity) < +addMonths(now, 1))
    return undefined;
  const steady = nodes.filter(
    ({ billing, fallback, idleSince, startedAt }) =>
      billing === "onDemand" && !fallback && !idleSince && differenceInDays(now, startedAt) >= STEADY_DAYS,
  );
  if (steady.length === 0) return undefined;
  const evidence = {
    count: steady.length,
    days: differenceInDays(now, max(steady.map(({ startedAt }) => startedAt))),
  };
  const fields = steady.length === nodes.length ? blueprint.subscribed?.(revision.spec) : undefined;
  const offer = await offerWith(
    candidate,
    "subscription",
    evidence,
    fields && editTo(candidate, { ...revision.spec, ...fields }),
  );
  const saved = offer ? undefined : await savedByTheMonth(candidate, steady);
  return offer ?? (saved && offerWithout(candidate, "subscription", evidence, "notInSpec", saved));
}

/** The advice must have met the tolerance and been cheaper over days that were really watched. */
export async function spotAdvice(candidate: Candidate): Promise<Offer | undefined> {
  const { ctx, deployment, blueprint, now } = candidate;
  if (!blueprint.advisable || deployment.following) return undefined;
  const { rows, asked, change, stockSince } = await getAdvice(ctx, {
    deploymentId: deployment.id,
    proof: false,
  });
  const [advised, own] = ["advised", "own"].map((name) => rows.find((row) => row.name === name));
  if (!advised || !own || !change) return undefined;
  const hours = Math.min(advised.hours, stockSince ? differenceInHours(now, stockSince) : Infinity);
  const isBetter =
    advised.missing <= asked.tolerance / 100 && advised.cost <= own.cost * (1 - MIN_ADVICE_SHARE);
  if (hours < WINDOW_HOURS || !isBetter) return undefined;
  const { instanceTypes, base } = advised.choice;
  const evidence = {
    types: instanceTypes.join(", "),
    base,
    days: Math.floor(hours / 24),
    share: 1 - advised.cost / own.cost,
    missing: advised.missing,
    worstLoss: advised.worstLoss,
  };
  return offerWith(candidate, "advice", evidence, editTo(candidate, objectOrEmpty(change.spec)));
}
