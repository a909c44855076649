import * as z from "zod";

const Resource = z.looseObject({
  urn: z.string(),
  id: z.string().default(""),
  inputs: z.record(z.string(), z.json()).default({}),
  outputs: z.record(z.string(), z.json()).default({}),
  /** Deleted ahead of its replacement, which was never made. */
  pendingReplacement: z.boolean().optional(),
  /** Its last create or update failed part-way. */
  initErrors: z.array(z.string()).optional(),
  /** The URN of the resource whose deletion takes this one with it. */
  deletedWith: z.string().optional(),
});

export type StateResource = z.infer<typeof Resource>;

export const Snapshot = z.object({
  resources: z.array(Resource).default([]),
  pending_operations: z.array(z.object({ resource: Resource, type: z.string() })).default([]),
});

export type PendingOperation = z.infer<typeof Snapshot>["pending_operations"][number];
