import type { Problem } from "@/lib/platform/errors";
import type { Billing } from "./billing";

export interface BillLine {
  resourceId: string;
  name: string;
  product: string;
  currency: string;
  /** The amount is negative for a refund. */
  amount: string;
  /** The saving against on-demand prices, if the bill reports it. */
  saved?: string;
  /** The line is a purchase, refund or adjustment, so it predicts no later cost. */
  oneOff: boolean;
  tags: Record<string, string>;
}

/** Where the cloud lists a deployment's machines. */
export interface NodeSource {
  /** A name that the cloud's monitor knows. */
  kind: string;
  ids: string[];
}

export interface CloudNode {
  id: string;
  name: string;
  instanceType: string;
  zone: string;
  billing: Billing;
  /** A manager, login or master node, which is meant to be mostly idle. */
  service: boolean;
  queue?: string;
  startedAt: Date;
  /** The cloud has announced that it will take the node back. */
  interruptionNoticed?: boolean;
}

export interface CloudFleet {
  nodes: CloudNode[];
  /** The target size, if the cloud reports one. An autoscaler may have moved it. */
  wanted?: number;
}

export interface Period {
  from: Date;
  to: Date;
}

export interface Interruption {
  nodeId: string;
  at: Date;
}

/** An entry of a group's own log, in the cloud's words. */
export interface Activity {
  at: string;
  text: string;
}

export interface SpotPrice {
  zone: string;
  at: Date;
  price: string;
  currency: string;
  onDemand?: string;
}

/** The share of spot instances that the cloud reclaimed lately, in percent. */
export interface SpotRisk {
  instanceType: string;
  zone: string;
  interruptionRate: number;
}

/** What a cloud tells about one region. A member is absent where it has no such data. */
export interface RegionMonitor {
  fleet(source: NodeSource): Promise<CloudFleet>;
  /** Returns the ids that still exist, for a cloud where a subscription machine can outlive its pool. */
  existing?(nodeIds: string[]): Promise<string[]>;
  interruptions?(period: Period): Promise<Interruption[]>;
  activity?(source: NodeSource, period: Period): Promise<Activity[]>;
  /** Average CPU use in percent, by node. */
  load?(nodeIds: string[], period: Period): Promise<Record<string, number>>;
  spotPrices?(instanceType: string, period: Period): Promise<SpotPrice[]>;
  spotRisks?(instanceTypes: string[]): Promise<SpotRisk[]>;
}

export interface Monitor {
  /** `onFault` is called for each resource whose line could not be read. The other lines are returned. */
  bill(day: string, onFault: (problem: Problem) => void): Promise<BillLine[]>;
  /** This cloud's bills are read resource by resource, so they lack deleted resources. */
  omitsDeleted?: boolean;
  region(region: string): RegionMonitor;
}

/** Writes UTC without milliseconds, which the ECS APIs of both clouds refuse. */
export function apiTime(time: Date): string {
  return time.toISOString().replace(/\.\d+/, "");
}
