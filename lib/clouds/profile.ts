import type { ProviderPackage } from "@/lib/engine/program";
import type { JsonObject } from "@/lib/platform/json";
import type { Field } from "@/lib/spec/field";

/** What a cloud's API may not tell. */
export type DataGap = "prices" | "onDemandPrices" | "interruptions" | "load" | "bills";

/** The facts of one cloud. It holds no client, so pages may import it. */
export interface CloudProfile {
  /** In English, for the names of the accounts that Slipway makes. */
  title: string;
  /** What an account with these details is usually billed in. */
  currency(details: JsonObject): string;
  /** Its Pulumi provider, at the version that its shapes were taken from. */
  package: ProviderPackage;
  /** Those marked "replace" are recorded in each stack's state, so they stay fixed when a key is rotated. */
  credentialFields(details: JsonObject): Record<string, Field>;
  /** The role of an account that has no key, and uses the server's identity to assume it. */
  keylessRole?(details: JsonObject): string | undefined;
  /** How to give the provider its credentials, as a clause for an exported project's README. */
  credentialAdvice(details: JsonObject): string;
  defaultRegion(details: JsonObject): string;
  /** The provider's settings. They are stored in state, so they hold no secret. */
  providerInputs(details: JsonObject, region: string): JsonObject;
  /** What Slipway's clients and the provider need of a key, in the form that the cloud's console takes. */
  leastPolicy: JsonObject;
  /** What it needs besides, to work with jobs, nodes and cluster users. */
  optionalPolicy?: JsonObject;
  gaps: DataGap[];
}

/** Takes each service's actions as words. */
export function actionsOf(byService: Record<string, string>): string[] {
  return Object.entries(byService).flatMap(([service, names]) =>
    names.split(/\s+/).map((name) => `${service}:${name}`),
  );
}
