import { omit } from "es-toolkit";
import * as z from "zod";

/**
 * A bridged provider records in this output how to rebuild Terraform's state. It panics when the record does not fit
 * the other outputs, as after any edit. Without the record, it goes by its schema.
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
  /** The resource was deleted ahead of its replacement, which was never made. */
  pendingReplacement: z.boolean().optional(),
  /** The resource's last create or update failed part-way. */
  initErrors: z.array(z.string()).optional(),
  /** Deleting the resource with this URN deletes this one too. */
  deletedWith: z.string().optional(),
  created: z.string().optional(),
});

export type StateResource = z.infer<typeof Resource>;

export const Snapshot = z.object({
  resources: z.array(Resource).default([]),
  pending_operations: z.array(z.object({ resource: Resource, type: z.string() })).default([]),
});

export type PendingOperation = z.infer<typeof Snapshot>["pending_operations"][number];
