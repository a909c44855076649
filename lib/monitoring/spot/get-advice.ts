import { and, eq, gte, isNotNull } from "drizzle-orm";
import { compact, difference, sortBy, uniq } from "es-toolkit";
import * as z from "zod";
import { type AdviceLink, advisableOf, advisedSpec, freshSpec } from "@/lib/blueprints/advised-spec";
import type { Choice } from "@/lib/blueprints/fleet";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { Region } from "@/lib/clouds/region";
import { CLOUD_PROFILES } from "@/lib/clouds/registry";
import type { Option } from "@/lib/clouds/types";
import { teamAccount } from "@/lib/identity/accounts/access";
import { catalogFor } from "@/lib/identity/accounts/catalog";
import { operation } from "@/lib/identity/core/operation";
import { dayOf, shiftDay } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { countOf } from "@/lib/platform/db/rows";
import { AppError, invalid } from "@/lib/platform/errors";
import { typedNumber } from "@/lib/platform/input";
import { foldText, splitList } from "@/lib/platform/typing";
import { editRequest } from "@/lib/provisioning/deployments/edit-request";
import { getEditable } from "@/lib/provisioning/deployments/get-deployment";
import type { PlanRequest } from "@/lib/provisioning/deployments/plan-deployment";
import { advise, type Need, type TrackRecord } from "../advisor/advise";
import { backtest } from "../advisor/backtest";
import { type History, marketsOf, replay, type Replay } from "../advisor/replay";
import { inRegion } from "../collection/collect-markets";
import { dailyUsage, spotMarkets } from "../tables";
import { historyOf } from "./history";

const CANDIDATE_TYPES = 6;
const RECORD_DAYS = 28;

const size = (most: number): z.ZodOptional<z.ZodType<number>> =>
  typedNumber(z.number().min(0).max(most)).optional();

export interface AdviceRow extends Replay {
  name: "advised" | "own" | "onDemand";
  choice: Choice;
  /** As a share of all node-hours. */
  missing: number;
}

export interface Advice {
  /** The request with its gaps filled. */
  asked: {
    blueprintId: string;
    accountId: string;
    region: string;
    parent?: string;
    cpu: number;
    memory: number;
    gpu: number;
    nodes: number;
    tolerance: number;
  };
  sandbox: boolean;
  parents?: Option[];
  /** Types that matter here and have no history yet. */
  unwatched: string[];
  fits: boolean;
  rows: AdviceRow[];
  currency?: string;
  stockSince?: string;
  /** Advice renewed each week from the past alone, where there is more than a week. */
  proof?: Replay & { missing: number; onDemandCost: number };
  link?: AdviceLink;
  /** Plans the advice for the deployment. */
  change?: PlanRequest;
}

async function trackRecordOf(db: Db, deploymentId: string): Promise<TrackRecord | undefined> {
  const [record] = await db
    .select({ hours: countOf(dailyUsage.hours), missingNodeHours: countOf(dailyUsage.missingNodeHours) })
    .from(dailyUsage)
    .where(
      and(
        eq(dailyUsage.deploymentId, deploymentId),
        gte(dailyUsage.day, shiftDay(dayOf(new Date()), -RECORD_DAYS)),
      ),
    );
  return record;
}

/** The smallest types that are large enough. GPUs are paid for only if they are asked for. */
function fitting(types: Option[], { cpu, memory, gpu }: Advice["asked"], architecture: unknown): string[] {
  const fact = (name: string) => (type: Option) => Number(type.facts?.[name]);
  const enough = types.filter(
    (type) =>
      fact("cpu")(type) >= cpu &&
      fact("memory")(type) >= memory &&
      fact("gpu")(type) >= gpu &&
      (gpu > 0 || !type.facts?.gpu) &&
      type.facts?.architecture === architecture,
  );
  return sortBy(enough, ["gpu", "cpu", "memory"].map(fact)).map(({ value }) => value);
}

function judge(
  history: History,
  candidates: History,
  need: Need,
  own: Choice | undefined,
  record: TrackRecord | undefined,
): Pick<Advice, "rows" | "proof"> {
  const advised = advise(candidates, need, record);
  if (!advised) return { rows: [] };
  // A type that is sold out in each of the chosen zones adds nothing.
  const choice = {
    ...advised,
    instanceTypes: uniq(marketsOf(candidates, advised).map(({ instanceType }) => instanceType)),
  };
  // With on-demand to fall back on, a lower limit would only trade a cheaper node for a dearer one.
  const limits = Object.fromEntries(
    marketsOf(history, choice).map(({ instanceType, onDemand }) => [instanceType, onDemand]),
  );
  const onDemand = { ...choice, base: need.nodes };
  const missingOf = ({ missingNodeHours, hours }: Replay): number => missingNodeHours / (hours * need.nodes);
  const row = (name: AdviceRow["name"], choice: Choice): AdviceRow => {
    const result = replay(history, need.nodes, choice);
    return { name, choice, ...result, missing: missingOf(result) };
  };
  const ceiling = row("onDemand", onDemand);
  const proof = backtest(candidates, need, advise);
  return {
    rows: compact([
      row("advised", { ...choice, limits }),
      own && marketsOf(history, own).length > 0 && row("own", own),
      ceiling,
    ]),
    proof: proof && {
      ...proof,
      missing: missingOf(proof),
      onDemandCost: (ceiling.cost * proof.hours) / ceiling.hours,
    },
  };
}

export const getAdvice = operation({
  route: "GET /advice",
  summary: "Ask the spot advisor",
  query: "advice",
  permission: "read",
  /** With a deployment, whatever is left out is taken from it. */
  input: z.object({
    deploymentId: z.string().optional(),
    blueprintId: z.string().default("ack-node-pool"),
    accountId: z.string().optional(),
    region: Region.optional(),
    parent: z.string().max(128).optional(),
    cpu: size(1024),
    memory: size(32_768),
    gpu: size(16),
    nodes: typedNumber(z.int().min(1).max(1000)).optional(),
    tolerance: typedNumber(z.number().min(0.01).max(50)).default(1),
    ownTypes: z.string().max(1000).default(""),
    ownZones: z.string().max(1000).default(""),
    ownBase: typedNumber(z.int().min(0).max(1000)).default(0),
  }),
  async run(ctx, request): Promise<Advice> {
    const { db, actor } = ctx;
    const editable = request.deploymentId ? await getEditable(ctx, { id: request.deploymentId }) : undefined;
    const { deployment } = editable ?? {};
    const blueprintId = deployment?.blueprintId ?? request.blueprintId;
    const blueprint = await loadBlueprint(blueprintId);
    const { parent: parentSource, oneZone, choiceOf, zonesOf } = advisableOf(blueprint);
    const account = await teamAccount(db, actor.teamId, deployment?.account.id ?? request.accountId);
    if (account.cloud !== blueprint.cloud) throw new AppError("wrongCloud");
    const region =
      deployment?.region ?? request.region ?? CLOUD_PROFILES[account.cloud].defaultRegion(account.details);
    const catalog = catalogFor(ctx, account, region);

    const parents = parentSource && !editable ? await catalog.list({ list: parentSource.list }) : undefined;
    const parent = (parents?.find(({ value }) => value === request.parent) ?? parents?.[0])?.value;
    const spec = editable?.spec ?? freshSpec(blueprint, parent);
    const { values } = blueprint.read(spec, spec);
    const present = editable && (await choiceOf(values, catalog));
    const types = await catalog.list({ list: "instanceTypes", params: { billing: "spot" } });
    const model = types.find(({ value }) => value === present?.choice.instanceTypes[0])?.facts;
    const {
      cpu = Number(model?.cpu ?? 8),
      memory = Number(model?.memory ?? 0),
      gpu = Number(model?.gpu ?? 0),
      nodes = present?.nodes ?? 8,
      tolerance,
    } = request;
    const asked = { blueprintId, accountId: account.id, region, parent, cpu, memory, gpu, nodes, tolerance };

    const markets = await db
      .select()
      .from(spotMarkets)
      .where(and(inRegion(spotMarkets, account.id, region), isNotNull(spotMarkets.onDemand)))
      .orderBy(spotMarkets.instanceType, spotMarkets.zone);
    const [ownTypes = [], ownZones = []] = [request.ownTypes, request.ownZones].map((typed) =>
      splitList(foldText(typed).toLowerCase().replace(/\s+/g, ",")),
    );
    const [value] = difference(
      ownTypes,
      types.map((type) => type.value),
    );
    if (value) throw invalid([{ path: "ownTypes", code: "notOffered", params: { value } }]);
    const zones = ownZones.length > 0 ? ownZones : uniq(markets.map(({ zone }) => zone));
    const own =
      ownTypes.length > 0
        ? { instanceTypes: ownTypes, zones, base: Math.min(nodes, request.ownBase) }
        : present?.choice;

    const fit = fitting(types, asked, model?.architecture ?? "X86");
    const watched = markets.map(({ instanceType }) => instanceType);
    const reachable = await zonesOf(values, catalog);
    const { history, stockSince } = await historyOf(
      db,
      markets.filter(
        ({ instanceType }) => fit.includes(instanceType) || own?.instanceTypes.includes(instanceType),
      ),
    );
    const candidates = {
      ...history,
      markets: history.markets.filter(
        ({ instanceType, zone }) =>
          fit.includes(instanceType) &&
          (reachable?.includes(zone) ?? true) &&
          markets.some(
            (now) => now.instanceType === instanceType && now.zone === zone && now.stock !== "soldOut",
          ),
      ),
    };
    const verdict = judge(
      history,
      candidates,
      { nodes, tolerance: tolerance / 100, oneZone },
      own,
      deployment && (await trackRecordOf(db, deployment.id)),
    );
    const choice = verdict.rows[0]?.choice;

    return {
      ...verdict,
      asked,
      parents,
      sandbox: account.sandbox,
      fits: fit.length > 0,
      unwatched: difference(uniq([...fit.slice(0, CANDIDATE_TYPES), ...ownTypes]), watched),
      currency: markets[0]?.currency,
      stockSince: choice?.instanceTypes
        .map((type) => stockSince[type]?.toISOString())
        .sort()
        .at(-1),
      link: choice && { accountId: account.id, region, parent, nodes, choice },
      change:
        choice &&
        editable &&
        editRequest(editable, await advisedSpec(blueprint, spec, { choice, nodes }, catalog)),
    };
  },
});
