import type { Billing } from "@/lib/clouds/billing";

/** Machines that a resource keeps running. */
export interface Pool {
  name: string;
  size: number;
  /** The size to which an autoscaler may grow the pool. */
  maxSize?: number;
  types: PricedType[];
  zones: string[];
  billing: Billing;
  limits?: Record<string, number | undefined>;
  /** How many nodes of a spot pool of this size run on demand. */
  onDemand?(size: number): number;
  fallback?: boolean;
  /** A new mix applies only as nodes come and go. Alibaba's ModifyScalingGroup acts at once only on sizes. */
  keepsMix?: boolean;
  /** For how many months a subscription machine outlives its pool, counted from its start. */
  termMonths?: number;
  /** Machines with ids of their own are never replaced. */
  ids?: string[];
  /** The end of a machine's name, where that is its host name. */
  hostName?(id: string): string;
  /** The product's name on the bill, for anything that is no instance. */
  product?: string;
  /** The image and version that a machine gets when it starts, and then keeps. */
  software?: Software;
}

interface Software {
  image: string;
  version: string;
}

export interface PricedType {
  id: string;
  /** The on-demand price. */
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
  /** `owner` is the resource that launched the machine, and `pool` is one of that resource's pools. */
  owner: string;
  pool: string;
  region: string;
  type: PricedType;
  zone: string;
  billing: Billing;
  /** The pool's billing method when the machine started. An edit to it applies only to later machines. */
  ordered?: Billing;
  product?: string;
  tags: Record<string, string>;
  startedAt: number;
  endedAt?: number;
  reclaimed?: boolean;
  /** The machine runs on demand because there was no spot capacity. */
  fallback?: boolean;
  /** A subscription machine runs until this time, even without its pool. */
  paidUntil?: number;
  software?: Software;
  stopped?: boolean;
  /** The periods in which the machine was stopped and not billed. */
  pauses?: { from: number; until?: number }[];
}
