import type { ProviderPackage } from "@/lib/engine/program";
import type { JsonObject } from "@/lib/platform/json";
import type { Field } from "@/lib/spec/field";

/** What a cloud's API may not tell. */
export type DataGap = "prices" | "onDemandPrices" | "interruptions" | "load" | "bills";

/** The facts of one cloud. A profile holds no client, so pages may import it. */
export interface CloudProfile {
  /** The cloud's English name, used to name the accounts that Slipway makes. */
  title: string;
  /** What an account with these details is usually billed in. */
  currency(details: JsonObject): string;
  /** The cloud's Pulumi provider, at the version that the generated shapes were taken from. */
  package: ProviderPackage;
  /** Fields marked "replace" are recorded in each stack's state, so they stay fixed when a key is rotated. */
  credentialFields(details: JsonObject): Record<string, Field>;
  /** The role of an account that has no key, and uses the server's identity to assume it. */
  keylessRole?(details: JsonObject): string | undefined;
  /** How to give the provider its credentials, as a clause for an exported project's README. */
  credentialAdvice(details: JsonObject): string;
  defaultRegion(details: JsonObject): string;
  /** The provider's settings. They are stored in state, so they hold no secret. */
  providerInputs(details: JsonObject, region: string): JsonObject;
  /** The permissions that Slipway and the provider need, in the form that the cloud's console takes. */
  requiredPolicy: JsonObject;
  /** The further permissions for working with jobs, nodes and cluster users. */
  optionalPolicy?: JsonObject;
  gaps: DataGap[];
}

/** Turns each service's space-separated actions into `service:action` names. */
export function actionsOf(byService: Record<string, string>): string[] {
  return Object.entries(byService).flatMap(([service, names]) =>
    names.split(/\s+/).map((name) => `${service}:${name}`),
  );
}
