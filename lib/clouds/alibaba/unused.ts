import { ifRefused } from "@/lib/platform/errors";
import { allPages } from "../calls";
import { type CatalogList, OWNED_SECONDS } from "../driver";
import type { Option } from "../types";
import type { AlibabaApi } from "./api";
import { sdks } from "./sdks";

/** Lists the resources that are billed but attached to nothing. */
export function unusedList(api: AlibabaApi): CatalogList {
  const regionId = api.region;
  return {
    maxAgeSeconds: OWNED_SECONDS,
    async load(_params, list) {
      const disks = await allPages(async (_page, nextToken) => {
        const request = new sdks.ecs.DescribeDisksRequest({
          regionId,
          status: "Available",
          maxResults: 100,
          nextToken,
        });
        const body = await api.call(sdks.ecs, (ecs) => ecs.describeDisks(request));
        return { items: body?.disks?.disk, nextToken: body?.nextToken };
      });
      const addresses = await allPages(async (pageNumber) => {
        const request = new sdks.vpc.DescribeEipAddressesRequest({
          regionId,
          status: "Available",
          pageNumber,
          pageSize: 100,
        });
        const body = await api.call(sdks.vpc, (vpc) => vpc.describeEipAddresses(request));
        return { items: body?.eipAddresses?.eipAddress, total: body?.totalCount };
      });
      // An account without NAS still has disks. A scan reports the refusal when it lists file systems.
      const fileSystems = await list("fileSystems").catch(ifRefused((): Option[] => []));
      return [
        ...disks.map(({ diskId = "", diskName, size }) => ({
          value: diskId,
          label: diskName,
          detail: `${size} GiB`,
          facts: { kind: "disk" },
        })),
        ...addresses.map(({ allocationId = "", name, ipAddress }) => ({
          value: allocationId,
          label: name,
          detail: ipAddress,
          facts: { kind: "address" },
        })),
        ...fileSystems
          .filter(({ facts }) => facts?.mountTargets === 0)
          .map((system) => ({ ...system, facts: { kind: "fileSystem" } })),
      ];
    },
  };
}
