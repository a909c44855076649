import { omit } from "es-toolkit";
import * as z from "zod";

/**
 * The output in which a bridged provider records how to turn the others back into Terraform's state. The provider
 * panics when the record does not fit them, as after any edit. Without it, the provider goes by its schema.
 */
export const RAW_STATE_KEY = "__pulumi_raw_state_delta";

const Resource = z.looseObject({
  urn: z.string(),
  id: z.string().default(""),
  inputs: z.record(z.string(), z.json()).default({}),
  outputs: z
    .record(z.string(), z.json())
    .default({})
    .transform((outputs) => omit(outputs, [RAW_STATE_KEY])),
  dependencies: z.array(z.string()).nullish(),
  propertyDependencies: z.record(z.string(), z.array(z.string()).nullable()).nullish(),
  /** Deleted ahead of its replacement, which was never made. */
  pendingReplacement: z.boolean().optional(),
  /** Its last create or update failed part-way. */
  initErrors: z.array(z.string()).optional(),
  /** The URN of the resource whose deletion takes this one with it. */
  deletedWith: z.string().optional(),
  created: z.string().optional(),
});

export type StateResource = z.infer<typeof Resource>;

export const Snapshot = z.object({
  resources: z.array(Resource).default([]),
  pending_operations: z.array(z.object({ resource: Resource, type: z.string() })).default([]),
});

export type PendingOperation = z.infer<typeof Snapshot>["pending_operations"][number];
