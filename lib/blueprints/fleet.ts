import { Decimal } from "decimal.js";
import { isSpot } from "@/lib/clouds/billing";
import type { NodeTemplate } from "@/lib/clouds/controls";
import type { NodeSource } from "@/lib/clouds/monitor";
import type { Catalog } from "@/lib/clouds/types";
import type { ResourceRecord } from "@/lib/engine/types";

/** What a spec asks of its machines, to hold against what runs. */
export interface FleetPlan {
  source: NodeSource;
  /** The fewest nodes that should run. */
  wanted: number;
  /** How many of this many nodes are meant to be on demand. */
  onDemand(running: number): number;
  /** Its spot types, each with its price limit if it has one. */
  spotTypes: Record<string, string | undefined>;
  /** What narrows the catalog's types to where its nodes go. */
  place?: Record<string, string>;
  /** For the nodes that are added by hand. */
  template?: NodeTemplate;
}

/** Whether the advisor can fill this blueprint, and how. */
export interface Advisable<Draft> {
  oneZone?: boolean;
  /** It takes one type in one zone, all on spot or all on demand, and nothing falls back. */
  oneMarket?: boolean;
  /** Its cloud tells nothing of its markets, so only a deployment that has run can be advised. */
  ownHistory?: boolean;
  /** The queues that are advised one at a time. Without a name, the other functions take the usual one. */
  queues?(spec: Draft): string[];
  /** The field that names what it is built in, and the list to pick that from. */
  parent?: { field: string; list: string };
  /** How a spec buys its spot nodes, if it says enough. */
  choiceOf(
    spec: Draft,
    catalog: Catalog,
    queue?: string,
  ): Promise<{ choice: Choice; nodes: number } | undefined>;
  /** The zones that a spec can reach without being replaced, if it is bound to any. */
  zonesOf(spec: Draft, catalog: Catalog): Promise<string[] | undefined>;
  /** The fields to change so that it buys as chosen. */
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

/** As a spec holds a limit: to three decimals. */
export function limitText({ limits }: Choice, instanceType: string): string {
  return new Decimal(limits?.[instanceType] ?? 0).toDecimalPlaces(3, Decimal.ROUND_DOWN).toFixed();
}

/** How a fleet is bought. It uses every type in every zone, as a node pool does. */
export interface Choice {
  instanceTypes: string[];
  zones: string[];
  /** Nodes that are always on demand. */
  base: number;
  /** By type. Without one, the limit is the on-demand price. */
  limits?: Record<string, number>;
  /** The fleet stays short while there is no spot capacity. */
  noFallback?: boolean;
}

/** Why fewer nodes run than should. */
export interface Shortfall {
  running: number;
  wanted: number;
  cause: "soldOut" | "priceAboveLimit" | "unknown";
  /** The types that the cause is about, and those in stock that are as good. */
  types: string[];
  equivalents: string[];
}
