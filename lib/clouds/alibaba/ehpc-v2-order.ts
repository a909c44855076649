import { pickBy } from "es-toolkit";
import * as z from "zod";
import { ONCE } from "../calls";
import type { PlaceableOrder } from "../writer";
import type { EhpcApi } from "./ehpc-api";
import { Succeeded } from "./ehpc-jobs";

/** A queue's node template is sent back to the cloud whole, so unknown members are kept. */
const Template = z.looseObject({
  InstanceChargeType: z.string().optional(),
  Period: z.number().optional(),
  PeriodUnit: z.string().optional(),
});
const Queue = z.object({
  Queue: z.object({
    ComputeNodes: z.array(Template).default([]),
    VSwitchIds: z.array(z.string()).default([]),
    InterConnect: z.string().optional(),
    HostnamePrefix: z.string().optional(),
    HostnameSuffix: z.string().optional(),
    RamRole: z.string().optional(),
    ReservedNodePoolId: z.string().optional(),
  }),
});
const Created = Succeeded.extend({ InstanceIds: z.array(z.string()).default([]) });

/** `CreateNodes` is not documented to fall back on the queue's settings, so they are sent again. */
export async function orderEhpcV2Nodes(call: EhpcApi, QueueName: string): Promise<PlaceableOrder> {
  const {
    ComputeNodes: [node],
    VSwitchIds: [VSwitchId],
    InterConnect,
    ...settings
  } = (await call("GetQueue", { QueueName }, Queue)).Queue;
  const query = {
    ...pickBy(settings, Boolean),
    QueueName,
    VSwitchId,
    ComputeNode: JSON.stringify(node),
    // `GetQueue` can report `eRDMA` in lower case.
    HPCInterConnect: InterConnect?.replace(/^erdma$/, "eRDMA") || undefined,
  };
  return {
    term:
      node?.InstanceChargeType === "PrePaid"
        ? { unit: node.PeriodUnit === "Week" ? "Week" : "Month", count: node.Period || 1 }
        : undefined,
    place: async (Count) => ({
      nodeIds: (await call("CreateNodes", { ...query, Count }, Created, ONCE)).InstanceIds,
    }),
  };
}
