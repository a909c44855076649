import type { JsonObject } from "@/lib/platform/json";

/** A foreign resource comes from another tool or a cloud's API. Placeholders stand for unknown values. */
export interface ForeignResource {
  /** The type is Terraform's or Pulumi's name for it. */
  type: string;
  /** The paths in the notes start with this address. */
  address: string;
  properties: JsonObject;
  name?: string;
  id?: string;
  region?: string;
  /** The resource is a copy made by this block's `count` or `for_each`. */
  copyOf?: { address: string; name: string };
  /** This placeholder stands for a `count` or `for_each` that the file does not give. */
  copies?: string;
  /** A plan has no value or expression for these properties. Any rows in them come from a `dynamic` block. */
  unknown?: string[];
  /** The resource comes from a state or a plan, in which zero and false stand for "not set". */
  recorded?: boolean;
  /** The resource is a document of the cloud's own API, so no provider's default applies. */
  apiBody?: boolean;
}

export const MAX_RESOURCES = 5000;

export function instanceAddress(block: string, key: string | number): string {
  return `${block}[${JSON.stringify(key)}]`;
}
