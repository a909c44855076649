import { uniqBy } from "es-toolkit";
import * as z from "zod";
import { allPages, ONCE } from "../calls";
import { type CatalogList, lacksRegion, OWNED_SECONDS, STATIC_SECONDS } from "../driver";
import type { AlibabaApi, RpcCall } from "./api";

const Images = z.object({
  OsTags: z.object({ OsInfo: z.array(z.object({ OsTag: z.string(), Architecture: z.string().optional() })) }),
});

const Application = z.object({ Tag: z.string(), Name: z.string(), Version: z.string() });
const Software = z.object({
  SchedulerType: z.string(),
  AccountType: z.string(),
  Applications: z.object({ ApplicationInfo: z.array(Application) }).optional(),
});
const Softwares = z.object({ Softwares: z.object({ SoftwareInfo: z.array(Software) }) });

const Node = z.object({
  Id: z.string(),
  HostName: z.string().optional(),
  IpAddress: z.string().optional(),
  PublicIpAddress: z.string().optional(),
  Roles: z.object({ Role: z.array(z.string()) }).optional(),
});
const Nodes = z.object({ TotalCount: z.number(), Nodes: z.object({ NodeInfo: z.array(Node) }) });

const Clusters = z.object({
  TotalCount: z.number(),
  Clusters: z.object({ ClusterInfoSimple: z.array(z.object({ Id: z.string(), Name: z.string() })) }),
});

export function callEhpcV1<T>(
  api: AlibabaApi,
  action: string,
  query: RpcCall<T>["query"],
  response: z.ZodType<T>,
  options?: typeof ONCE,
): Promise<T> {
  return api.rpc({
    host: `ehpc.${api.region}.aliyuncs.com`,
    version: "2018-04-12",
    action,
    query,
    response,
    options,
  });
}

export function ehpcNodes(
  api: AlibabaApi,
  ClusterId: string | undefined,
  Role?: string,
): Promise<z.infer<typeof Node>[]> {
  return allPages(async (PageNumber) => {
    const page = await callEhpcV1(api, "ListNodes", { ClusterId, Role, PageNumber, PageSize: 50 }, Nodes);
    return { items: page.Nodes.NodeInfo, total: page.TotalCount };
  });
}

export function ehpcLists(api: AlibabaApi): Record<string, CatalogList> {
  async function softwareFor(osTag: string | undefined): Promise<z.infer<typeof Software>[]> {
    return (await callEhpcV1(api, "ListSoftwares", { OsTag: osTag }, Softwares)).Softwares.SoftwareInfo;
  }

  return {
    ehpcClusters: {
      maxAgeSeconds: OWNED_SECONDS,
      async load(_params, list) {
        if (await lacksRegion(list("ehpcRegions"), api.region)) return [];
        const clusters = await allPages(async (PageNumber) => {
          const page = await callEhpcV1(api, "ListClusters", { PageNumber, PageSize: 50 }, Clusters);
          return { items: page.Clusters.ClusterInfoSimple, total: page.TotalCount };
        });
        return clusters.map(({ Id, Name }) => ({ value: Id, label: Name }));
      },
    },
    ehpcSystems: {
      maxAgeSeconds: STATIC_SECONDS,
      async load() {
        const { OsTags } = await callEhpcV1(api, "ListImages", {}, Images);
        return OsTags.OsInfo.map((system) => ({ value: system.OsTag, detail: system.Architecture }));
      },
    },
    /** The pairs of scheduler and account service that an operating system can run. */
    ehpcStacks: {
      maxAgeSeconds: STATIC_SECONDS,
      load: async ({ osTag }) =>
        (await softwareFor(osTag)).map(({ SchedulerType: scheduler, AccountType: accountType }) => ({
          value: `${scheduler}/${accountType}`,
          facts: { scheduler, accountType },
        })),
    },
    ehpcApplications: {
      maxAgeSeconds: STATIC_SECONDS,
      async load({ osTag }) {
        const applications = (await softwareFor(osTag)).flatMap(
          (software) => software.Applications?.ApplicationInfo ?? [],
        );
        return uniqBy(applications, ({ Tag }) => Tag).map(({ Tag, Name, Version }) => ({
          value: Tag,
          label: `${Name} ${Version}`,
        }));
      },
    },
    ehpcNodes: {
      maxAgeSeconds: OWNED_SECONDS,
      async load({ clusterId, role }) {
        return (await ehpcNodes(api, clusterId, role)).map((node) => ({
          value: node.Id,
          label: node.HostName,
          facts: { privateIp: node.IpAddress ?? "", publicIp: node.PublicIpAddress ?? "" },
        }));
      },
    },
  };
}
