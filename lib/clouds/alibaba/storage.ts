import { allPages } from "../calls";
import { type CatalogList, OWNED_SECONDS, tagsOf } from "../driver";
import type { AlibabaApi } from "./api";
import { sdks } from "./sdks";

export function storageLists(api: AlibabaApi): Record<string, CatalogList> {
  return {
    fileSystems: {
      maxAgeSeconds: OWNED_SECONDS,
      async load() {
        const systems = await allPages(async (pageNumber) => {
          const request = new sdks.nas.DescribeFileSystemsRequest({ pageNumber, pageSize: 100 });
          const body = await api.call(sdks.nas, (nas) => nas.describeFileSystems(request));
          return { items: body?.fileSystems?.fileSystem, total: body?.totalCount };
        });
        return systems.map(
          ({ fileSystemId = "", description, storageType, protocolType = "", tags, mountTargets }) => ({
            tags: tagsOf(tags?.tag),
            value: fileSystemId,
            label: description,
            detail: `${storageType} · ${protocolType}`,
            facts: {
              protocol: protocolType.toLowerCase(),
              mountTargets: mountTargets?.mountTarget?.length ?? 0,
            },
          }),
        );
      },
    },
    mountTargets: {
      maxAgeSeconds: OWNED_SECONDS,
      async load({ fileSystemId, vpcId }) {
        const targets = await allPages(async (pageNumber) => {
          const request = new sdks.nas.DescribeMountTargetsRequest({
            fileSystemId,
            pageNumber,
            pageSize: 100,
          });
          const body = await api.call(sdks.nas, (nas) => nas.describeMountTargets(request));
          return { items: body?.mountTargets?.mountTarget, total: body?.totalCount };
        });
        return targets
          .filter((target) => !vpcId || target.vpcId === vpcId)
          .map((target) => ({ value: target.mountTargetDomain ?? "", detail: target.vpcId }));
      },
    },
  };
}
