import { and, isNotNull } from "drizzle-orm";
import { difference, sortBy, uniq } from "es-toolkit";
import type { Choice } from "@/lib/blueprints/fleet";
import type { Catalog, Option } from "@/lib/clouds/types";
import type { History, Market } from "@/lib/monitoring/advisor/replay";
import type { Db } from "@/lib/platform/db/connection";
import { AppError, invalid } from "@/lib/platform/errors";
import { foldText, splitList } from "@/lib/platform/typing";
import { inRegion } from "../collection/collect-markets";
import { spotMarkets } from "../tables";
import { historyOf, ownHistoryOf } from "./history";
const CANDIDATE_TYPES = 6;

interface NodeSize {
  cpu: number;
  memory: number;
  gpu: number;
}

/** The advisor judges by this evidence. */
export interface Evidence {
  history: History;
  /** Only these markets of the history may be advised. */
  candidates: History;
  /** The advice is compared with this choice. */
  own: Choice | undefined;
  size: NodeSize;
  fits: boolean;
  unwatched: string[];
  currency: string | undefined;
  stockSince: Record<string, Date | undefined>;
}

/** Lists the types that are large enough, smallest first. Types with GPUs are left out unless GPUs are asked for. */
function fitting(types: Option[], { cpu, memory, gpu }: NodeSize, architecture: unknown = "X86"): string[] {
  const fact = (name: string) => (type: Option) => Number(type.facts?.[name]);
  const enough = types.filter(
    (type) =>
      fact("cpu")(type) >= cpu &&
      fact("memory")(type) >= memory &&
      fact("gpu")(type) >= gpu &&
      (gpu > 0 || !type.facts?.gpu) &&
      (type.facts?.architecture ?? "X86") === architecture,
  );
  return sortBy(enough, ["gpu", "cpu", "memory"].map(fact)).map(({ value }) => value);
}

export async function marketEvidence(
  db: Db,
  accountId: string,
  catalog: Catalog,
  request: Partial<NodeSize> & { nodes: number; ownTypes: string; ownZones: string; ownBase: number },
  present: Choice | undefined,
  reachable: string[] | undefined,
): Promise<Evidence> {
  const types = await catalog.list({ list: "instanceTypes", params: { billing: "spot" } });
  const model = types.find(({ value }) => value === present?.instanceTypes[0])?.facts;
  const {
    cpu = Number(model?.cpu ?? 8),
    memory = Number(model?.memory ?? 0),
    gpu = Number(model?.gpu ?? 0),
  } = request;
  const markets = await db
    .select()
    .from(spotMarkets)
    .where(and(inRegion(spotMarkets, accountId, catalog.region), isNotNull(spotMarkets.onDemand)))
    .orderBy(spotMarkets.instanceType, spotMarkets.zone);

  const [ownTypes = [], ownZones = []] = [request.ownTypes, request.ownZones].map((typed) =>
    splitList(foldText(typed).toLowerCase().replace(/\s+/g, ",")),
  );
  const value = ownTypes.find((own) => !types.some((type) => type.value === own));
  if (value) throw invalid([{ path: "ownTypes", code: "notOffered", params: { value } }]);
  const zones = ownZones.length > 0 ? ownZones : uniq(markets.map(({ zone }) => zone));
  const own =
    ownTypes.length > 0
      ? { instanceTypes: ownTypes, zones, base: Math.min(request.nodes, request.ownBase) }
      : present;

  const fit = fitting(types, { cpu, memory, gpu }, model?.architecture);
  const { history, stockSince } = await historyOf(
    db,
    markets.filter(
      ({ instanceType }) => fit.includes(instanceType) || own?.instanceTypes.includes(instanceType),
    ),
  );
  const isCandidate = ({ instanceType, zone }: Market): boolean =>
    fit.includes(instanceType) &&
    (reachable?.includes(zone) ?? true) &&
    markets.some((now) => now.instanceType === instanceType && now.zone === zone && now.stock !== "soldOut");
  return {
    history,
    own,
    stockSince,
    size: { cpu, memory, gpu },
    candidates: { ...history, markets: history.markets.filter(isCandidate) },
    fits: fit.length > 0,
    currency: markets[0]?.currency,
    unwatched: difference(
      uniq([...fit.slice(0, CANDIDATE_TYPES), ...ownTypes]),
      markets.map(({ instanceType }) => instanceType),
    ),
  };
}

/** Only types that the spec still names are advised, since nothing says how large the others are. */
export async function ownEvidence(
  db: Db,
  deploymentId: string | undefined,
  catalog: Catalog,
  present: Choice | undefined,
): Promise<Evidence> {
  if (!deploymentId) throw new AppError("noAdvice");
  const { history, currency } = await ownHistoryOf(db, deploymentId, catalog);
  return {
    history,
    currency,
    candidates: {
      ...history,
      markets: history.markets.filter(({ instanceType }) => present?.instanceTypes.includes(instanceType)),
    },
    own: present && { ...present, zones: uniq(history.markets.map(({ zone }) => zone)) },
    size: { cpu: 0, memory: 0, gpu: 0 },
    fits: true,
    unwatched: [],
    stockSince: {},
  };
}
