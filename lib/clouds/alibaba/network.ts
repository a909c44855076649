import { allPages } from "../calls";
import { OWNED_SECONDS, type CatalogList } from "../driver";
import type { ReadList } from "../types";
import type { AlibabaApi } from "./api";
import { sdks } from "./sdks";

/** A list can be narrowed to a VPC by naming an ACK cluster in it. */
async function vpcOf(
  { vpcId, clusterId }: Record<string, string>,
  list: ReadList,
): Promise<string | undefined> {
  return clusterId
    ? (await list("ackClusters")).find(({ value }) => value === clusterId)?.facts?.vpcId?.toString()
    : vpcId;
}

export function networkLists(api: AlibabaApi): Record<string, CatalogList> {
  const regionId = api.region;
  return {
    vpcs: {
      maxAgeSeconds: OWNED_SECONDS,
      async load() {
        const networks = await allPages(async (pageNumber) => {
          const request = new sdks.vpc.DescribeVpcsRequest({ regionId, pageNumber, pageSize: 50 });
          const body = await api.call(sdks.vpc, (vpc) => vpc.describeVpcs(request));
          return { items: body?.vpcs?.vpc, total: body?.totalCount };
        });
        return networks.map(({ vpcId = "", vpcName, cidrBlock = "", secondaryCidrBlocks }) => ({
          value: vpcId,
          label: vpcName,
          detail: cidrBlock,
          facts: { cidrBlocks: [cidrBlock, ...(secondaryCidrBlocks?.secondaryCidrBlock ?? [])].join(",") },
        }));
      },
    },
    vswitches: {
      maxAgeSeconds: OWNED_SECONDS,
      async load({ zoneId, ...params }, list) {
        const vpcId = await vpcOf(params, list);
        const switches = await allPages(async (pageNumber) => {
          const request = new sdks.vpc.DescribeVSwitchesRequest({
            regionId,
            vpcId,
            zoneId,
            pageNumber,
            pageSize: 50,
          });
          const body = await api.call(sdks.vpc, (vpc) => vpc.describeVSwitches(request));
          return { items: body?.vSwitches?.vSwitch, total: body?.totalCount };
        });
        return switches.map(({ cidrBlock = "", zoneId = "", vpcId = "", ...vswitch }) => ({
          value: vswitch.vSwitchId ?? "",
          label: vswitch.vSwitchName,
          detail: `${cidrBlock} · ${zoneId}`,
          facts: { cidrBlock, zoneId, vpcId, freeAddresses: vswitch.availableIpAddressCount ?? 0 },
        }));
      },
    },
    securityGroups: {
      maxAgeSeconds: OWNED_SECONDS,
      async load(params, list) {
        const vpcId = await vpcOf(params, list);
        const groups = await allPages(async (_page, nextToken) => {
          const request = new sdks.ecs.DescribeSecurityGroupsRequest({
            regionId,
            vpcId,
            maxResults: 100,
            nextToken,
          });
          const body = await api.call(sdks.ecs, (ecs) => ecs.describeSecurityGroups(request));
          return { items: body?.securityGroups?.securityGroup, nextToken: body?.nextToken };
        });
        return groups.map((group) => ({
          value: group.securityGroupId ?? "",
          label: group.securityGroupName,
        }));
      },
    },
  };
}
