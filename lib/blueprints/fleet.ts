import { Decimal } from "decimal.js";
import { isSpot } from "@/lib/clouds/billing";
import type { NodeTemplate } from "@/lib/clouds/controls";
import type { NodeSource } from "@/lib/clouds/monitor";
import type { Catalog } from "@/lib/clouds/types";
import type { ResourceRecord } from "@/lib/engine/types";

/** A fleet plan says what a spec asks of its machines, so that it can be compared with what runs. */
export interface FleetPlan {
  source: NodeSource;
  /** At least this many nodes should run. */
  wanted: number;
  /** Says how many of the running nodes are meant to be on demand. */
  onDemand(running: number): number;
  /** Maps each spot type to its price limit, if it has one. */
  spotTypes: Record<string, string | undefined>;
  /** These parameters narrow the catalog's instance types to the fleet's zones. */
  place?: Record<string, string>;
  /** Nodes that are added by hand get these settings. */
  template?: NodeTemplate;
}

/** Says how the advisor reads and fills in a blueprint's spec. */
export interface Advisable<Draft> {
  oneZone?: boolean;
  /** The blueprint takes one type in one zone, all on spot or all on demand, with no fallback. */
  oneMarket?: boolean;
  /** The cloud has no market data, so only a deployment that has run can be advised. */
  ownHistory?: boolean;
  /** Queues are advised one at a time. Without a name, the other functions pick a default queue. */
  queues?(spec: Draft): string[];
  /** Names the field that holds the parent cluster, and the catalog list to pick it from. */
  parent?: { field: string; list: string };
  /** Says how a spec buys its spot nodes, once enough of it is filled in. */
  choiceOf(
    spec: Draft,
    catalog: Catalog,
    queue?: string,
  ): Promise<{ choice: Choice; nodes: number } | undefined>;
  /** Lists the zones that a spec can use without a replacement, if it is bound to any. */
  zonesOf(spec: Draft, catalog: Catalog): Promise<string[] | undefined>;
  /** Tells whether the spec must keep all of its zones. */
  keepsZones?(spec: Draft): boolean;
  /** Gives the fields to change so that the spec buys as chosen. */
  apply(spec: Draft, choice: Choice, nodes: number, catalog: Catalog, queue?: string): Promise<Draft>;
}

export function sourceOf(kind: NodeSource["kind"], resources: ResourceRecord[], name: RegExp): NodeSource {
  return { kind, ids: resources.filter((resource) => name.test(resource.name)).map(({ id }) => id) };
}

export function spotTypeOf(
  instanceType: string | undefined,
  strategy: unknown,
  limit?: string,
): FleetPlan["spotTypes"] {
  return instanceType && isSpot(strategy) ? { [instanceType]: limit } : {};
}

export function limitsOf(spotTypes: FleetPlan["spotTypes"]): Record<string, string> {
  return Object.fromEntries(
    Object.entries(spotTypes).flatMap(([type, limit]) => (limit ? [[type, limit]] : [])),
  );
}

/** A spec holds a price limit to three decimals. */
export function limitText({ limits }: Choice, instanceType: string): string {
  return new Decimal(limits?.[instanceType] ?? 0).toDecimalPlaces(3, Decimal.ROUND_DOWN).toFixed();
}

/** A choice says how a fleet is bought. It uses every type in every zone, as a node pool does. */
export interface Choice {
  instanceTypes: string[];
  zones: string[];
  /** This many nodes are always on demand. */
  base: number;
  /** Maps a type to its price limit. Without one, the limit is the on-demand price. */
  limits?: Record<string, number>;
  /** The fleet stays short while there is no spot capacity. */
  noFallback?: boolean;
}

/** A shortfall says why fewer nodes run than should. */
export interface Shortfall {
  running: number;
  wanted: number;
  cause: "soldOut" | "priceAboveLimit" | "unknown";
  /** The cause concerns `types`. The `equivalents` are as good, and in stock. */
  types: string[];
  equivalents: string[];
}
