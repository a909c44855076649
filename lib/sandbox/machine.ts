import type { Billing } from "@/lib/clouds/billing";

/** Machines that a resource keeps running. */
export interface Pool {
  name: string;
  size: number;
  /** What an autoscaler may grow it to. */
  most?: number;
  types: PricedType[];
  zones: string[];
  billing: Billing;
  limits?: Record<string, number | undefined>;
  /** How many nodes of a spot pool of this size run on demand. */
  onDemand?(size: number): number;
  fallback?: boolean;
  /** A new mix is reached only as nodes come and go. Alibaba's ModifyScalingGroup acts at once only on the sizes. */
  keepsMix?: boolean;
  /** For how many months a subscription machine outlives its pool, counted from its start. */
  termMonths?: number;
  /** Machines with ids of their own are never replaced. */
  ids?: string[];
  /** The end of a machine's name, where that is its host name. */
  hostName?(id: string): string;
  /** What the bill calls it, if it is no instance. */
  product?: string;
  /** What its machines get when they start, and then keep. */
  software?: Software;
}

interface Software {
  image: string;
  version: string;
}

export interface PricedType {
  id: string;
  /** On demand. */
  hourly: number;
}

export interface InstanceType extends PricedType {
  cpu: number;
  memory: number;
  gpu: number;
  gpuModel: string;
}

export interface Machine {
  id: string;
  name: string;
  /** The resource that launched it, and which of its pools. */
  owner: string;
  pool: string;
  region: string;
  type: PricedType;
  zone: string;
  billing: Billing;
  /** How its pool bought machines when it started. An edit to that is for later ones. */
  ordered?: Billing;
  product?: string;
  tags: Record<string, string>;
  startedAt: number;
  endedAt?: number;
  reclaimed?: boolean;
  /** It runs on demand for want of spot capacity. */
  fallback?: boolean;
  /** It runs until then, even without its pool. */
  paidUntil?: number;
  software?: Software;
  stopped?: boolean;
  /** When it was stopped and not billed. */
  pauses?: { from: number; until?: number }[];
}
