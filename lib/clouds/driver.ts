import { ifRefused } from "@/lib/platform/errors";
import type { JsonObject } from "@/lib/platform/json";
import type { IdentityFor } from "./allowed-roles";
import type { Monitor, NodeSource } from "./monitor";
import type { ReadinessCheck } from "./readiness";
import type { KubeconfigRequest, Option, Quote, QuoteRequest, ReadList } from "./types";
import type { Progress, ResourceToDelete, WritableControls } from "./writer";

export interface CatalogList {
  maxAgeSeconds: number;
  load(params: Record<string, string>, list: ReadList): Promise<Option[]>;
}

export interface CloudClient {
  identify(): Promise<string>;
  lists(region: string): Record<string, CatalogList>;
  quote(region: string, request: QuoteRequest): Promise<Quote | undefined>;
  monitor: Monitor;
  controls(region: string, source: NodeSource): WritableControls;
  readiness(region: string, list: ReadList): Promise<ReadinessCheck[]>;
  prepareDeletion?(region: string, resource: ResourceToDelete, progress: Progress): Promise<void>;
  undoEmptying?(region: string, resource: ResourceToDelete, nodesBefore: number): Promise<void>;
  kubeconfig?(region: string, request: KubeconfigRequest): Promise<string>;
  revokeKubeconfigs?(region: string, clusterId: string): Promise<void>;
}

/** How one account reaches its cloud. */
export interface ConnectOptions {
  /** A gateway to call in place of the cloud's public hosts. */
  endpoint: URL | undefined;
  identityFor: IdentityFor;
}

export interface EngineCredentials {
  env: Record<string, string>;
  /** Stops renewing the credentials. */
  close?(): Promise<void>;
}

/** One cloud's client, and how its Pulumi provider is given credentials. */
export interface Driver {
  connect(credentials: JsonObject, options: ConnectOptions): CloudClient;
  engineCredentials(
    credentials: JsonObject,
    options: ConnectOptions,
    log: (text: string) => void,
  ): Promise<EngineCredentials>;
}

export const STATIC_SECONDS = 3600;
export const STOCK_SECONDS = 120;
/** This is short because people make things in the cloud's console and expect to find them in a picker. */
export const OWNED_SECONDS = 20;

/** Turns a cloud's rows of tags into a map. */
export function tagsOf(
  rows: { key?: string; value?: string | null }[] | null | undefined,
): Record<string, string> {
  return Object.fromEntries((rows ?? []).map(({ key = "", value }) => [key, value ?? ""]));
}

/** Whether the list leaves the region out. An empty or unreadable list leaves out no region. */
export function lacksRegion(regions: Promise<Option[]>, region: string): Promise<boolean> {
  return regions.then(
    (all) => all.length > 0 && !all.some(({ value }) => value === region),
    ifRefused(() => false),
  );
}

/** In a cloud that lists its regions, a scan of the account looks through all of them. */
export const EVERY_REGION: CatalogList = {
  maxAgeSeconds: STATIC_SECONDS,
  load: (_params, list) => list("regions"),
};
