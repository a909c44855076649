import type { JsonObject } from "@/lib/platform/json";

/** A resource as another tool or a cloud's API writes it. Placeholders stand for what the file does not give. */
export interface ForeignResource {
  /** Terraform's or Pulumi's name for its type. */
  type: string;
  /** Leads the paths in the notes. */
  address: string;
  properties: JsonObject;
  name?: string;
  id?: string;
  region?: string;
  /** The block whose `count` or `for_each` made it, and that block's name. */
  copyOf?: { address: string; name: string };
  /** A placeholder for its `count` or `for_each`, if the file does not give that. */
  copies?: string;
  /** The properties that a plan does not know and lists no expression for. If one holds rows, a `dynamic` block makes them. */
  unknown?: string[];
  /** It is a record of what exists, in which zero and false stand for "not set". */
  recorded?: boolean;
  /** No provider stands between it and the cloud, so no provider's default applies. */
  apiBody?: boolean;
}

export const MAX_RESOURCES = 5000;

export function instanceAddress(block: string, key: string | number): string {
  return `${block}[${JSON.stringify(key)}]`;
}
