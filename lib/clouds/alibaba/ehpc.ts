import { uniqBy } from "es-toolkit";
import * as z from "zod";
import { allPages } from "../calls";
import { OWNED_SECONDS, STATIC_SECONDS, type CatalogList } from "../driver";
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
});
const Nodes = z.object({ TotalCount: z.number(), Nodes: z.object({ NodeInfo: z.array(Node) }) });

const Clusters = z.object({
  TotalCount: z.number(),
  Clusters: z.object({ ClusterInfoSimple: z.array(z.object({ Id: z.string(), Name: z.string() })) }),
});

export function ehpcLists(api: AlibabaApi): Record<string, CatalogList> {
  function call<T>(action: string, query: RpcCall<T>["query"], response: z.ZodType<T>): Promise<T> {
    return api.rpc({
      host: `ehpc.${api.region}.aliyuncs.com`,
      version: "2018-04-12",
      action,
      query,
      response,
    });
  }

  async function softwareFor(osTag: string | undefined): Promise<z.infer<typeof Software>[]> {
    return (await call("ListSoftwares", { OsTag: osTag }, Softwares)).Softwares.SoftwareInfo;
  }

  return {
    ehpcClusters: {
      maxAgeSeconds: OWNED_SECONDS,
      async load() {
        const clusters = await allPages(async (PageNumber) => {
          const page = await call("ListClusters", { PageNumber, PageSize: 50 }, Clusters);
          return { items: page.Clusters.ClusterInfoSimple, total: page.TotalCount };
        });
        return clusters.map(({ Id, Name }) => ({ value: Id, label: Name }));
      },
    },
    ehpcSystems: {
      maxAgeSeconds: STATIC_SECONDS,
      async load() {
        const { OsTags } = await call("ListImages", {}, Images);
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
        const nodes = await allPages(async (PageNumber) => {
          const page = await call(
            "ListNodes",
            { ClusterId: clusterId, Role: role, PageNumber, PageSize: 50 },
            Nodes,
          );
          return { items: page.Nodes.NodeInfo, total: page.TotalCount };
        });
        return nodes.map((node) => ({
          value: node.Id,
          label: node.HostName,
          facts: { privateIp: node.IpAddress ?? "", publicIp: node.PublicIpAddress ?? "" },
        }));
      },
    },
  };
}
