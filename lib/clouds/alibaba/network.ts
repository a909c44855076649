import { allPages } from "../calls";
import { OWNED_SECONDS, type CatalogList } from "../driver";
import type { Option } from "../types";
import type { AlibabaApi } from "./api";
import { sdks } from "./sdks";

/** A list can be narrowed to a VPC by naming an ACK cluster in it. */
async function vpcOf(
  { vpcId, clusterId }: Record<string, string>,
  list: (name: string) => Promise<Option[]>,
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
        const vpc = sdks.vpc();
        const networks = await allPages(async (pageNumber) => {
          const request = new vpc.DescribeVpcsRequest({ regionId, pageNumber, pageSize: 50 });
          const body = await api.call((config) => new vpc.default(config).describeVpcs(request));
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
        const vpc = sdks.vpc();
        const switches = await allPages(async (pageNumber) => {
          const request = new vpc.DescribeVSwitchesRequest({
            regionId,
            vpcId,
            zoneId,
            pageNumber,
            pageSize: 50,
          });
          const body = await api.call((config) => new vpc.default(config).describeVSwitches(request));
          return { items: body?.vSwitches?.vSwitch, total: body?.totalCount };
        });
        return switches.map(
          ({
            vSwitchId = "",
            vSwitchName,
            cidrBlock = "",
            zoneId = "",
            vpcId = "",
            availableIpAddressCount,
          }) => ({
            value: vSwitchId,
            label: vSwitchName,
            detail: `${cidrBlock} · ${zoneId}`,
            facts: { cidrBlock, zoneId, vpcId, freeAddresses: availableIpAddressCount ?? 0 },
          }),
        );
      },
    },
    securityGroups: {
      maxAgeSeconds: OWNED_SECONDS,
      async load(params, list) {
        const vpcId = await vpcOf(params, list);
        const ecs = sdks.ecs();
        const groups = await allPages(async (_page, nextToken) => {
          const request = new ecs.DescribeSecurityGroupsRequest({
            regionId,
            vpcId,
            maxResults: 100,
            nextToken,
          });
          const body = await api.call((config) => new ecs.default(config).describeSecurityGroups(request));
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
