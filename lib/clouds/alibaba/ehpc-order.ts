import * as z from "zod";
import { found } from "@/lib/platform/errors";
import { ONCE } from "../calls";
import type { NodeTemplate } from "../controls";
import type { Disk, Term } from "../machine";
import type { PlaceableOrder } from "../writer";
import type { AlibabaApi } from "./api";
import { ehpcNodes } from "./ehpc";
import { ehpcApi } from "./ehpc-api";
import { sdks } from "./sdks";

// The first version of E-HPC gives a new node none of the cluster's settings, so each is sent again.

/** E-HPC reports an unset setting as empty text. */
const Setting = z.coerce
  .string()
  .nullish()
  .transform((text) => text || undefined);

const Cluster = z.object({
  ClusterInfo: z.object({
    EcsChargeType: Setting,
    ComputeSpotStrategy: Setting,
    ComputeSpotPriceLimit: Setting,
    ImageId: Setting,
    ImageOwnerAlias: Setting,
    VSwitchId: Setting,
    EcsInfo: z.object({ Compute: z.object({ InstanceType: z.string() }) }),
  }),
});
const Nodes = z.object({
  Nodes: z.object({ NodeInfo: z.array(z.object({ HtEnabled: z.boolean().optional() })) }),
});
export const Accepted = z.object({ TaskId: z.string().optional() });

/** E-HPC does not report a cluster's system disk. All nodes have the same kind, so ECS is asked about one. */
async function systemDiskOf(api: AlibabaApi, clusterId: string): Promise<Disk> {
  const nodes = await ehpcNodes(api, clusterId);
  const { Id: instanceId } = found(nodes.find(({ Roles }) => Roles?.Role.includes("Compute")) ?? nodes[0]);
  const request = new sdks.ecs.DescribeDisksRequest({ regionId: api.region, instanceId, diskType: "system" });
  const body = await api.call(sdks.ecs, (ecs) => ecs.describeDisks(request));
  const { category, size, performanceLevel } = found(body?.disks?.disk?.[0]);
  return { category: found(category), size: found(size), level: performanceLevel || undefined };
}

/** `AddNodes` takes no years. */
function withoutYears(term: Term): Term {
  return term.unit === "Year" ? { unit: "Month", count: 12 * term.count } : term;
}

export async function orderEhpcNodes(
  api: AlibabaApi,
  clusterId: string,
  JobQueue: string,
  template: NodeTemplate,
): Promise<PlaceableOrder> {
  const call = ehpcApi(api, "v1", clusterId);
  const { EcsInfo, ...settings } = (await call("DescribeCluster", {}, Cluster)).ClusterInfo;
  const disk = template.systemDisk ?? (await systemDiskOf(api, clusterId));
  const hyperThreading =
    template.hyperThreading ??
    (await call("ListNodesByQueue", { QueueName: JobQueue }, Nodes)).Nodes.NodeInfo[0]?.HtEnabled;
  const term =
    settings.EcsChargeType === "PrePaid"
      ? withoutYears(template.term ?? { unit: "Month", count: 1 })
      : undefined;
  const query = {
    ...settings,
    JobQueue,
    InstanceType: EcsInfo.Compute.InstanceType,
    SystemDiskType: disk.category,
    SystemDiskSize: disk.size,
    SystemDiskLevel: disk.level,
    ComputeEnableHt: hyperThreading?.toString(),
    // `AutoRenew` defaults to on, so it is always sent.
    ...(term && {
      Period: term.count,
      PeriodUnit: term.unit,
      AutoRenew: String(Boolean(template.renewal)),
      AutoRenewPeriod: template.renewal,
    }),
  };
  return {
    term,
    place: async (Count) => ({
      taskId: (await call("AddNodes", { ...query, Count }, Accepted, ONCE)).TaskId,
    }),
  };
}
