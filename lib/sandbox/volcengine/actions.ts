import { type JsonObject, objectsIn } from "@/lib/platform/json";
import { type Action, listByNumber, listByToken, listParam, matches, required } from "../action";
import { KEY_PAIRS } from "../alibaba/images";
import { freeAddresses, publicAddress } from "../alibaba/network";
import { chargeFields, isSpot } from "../fleet/billing";
import { runningIn } from "../fleet/machines";
import { hasSpotStock } from "../fleet/spot-market";
import type { Machine } from "../machine";
import type { Place, Resource } from "../tenant";
import {
  ADDRESS,
  ASSOCIATE,
  ATTACH,
  DEPLOYMENT_SET_ID,
  HPC_CLUSTER_ID,
  IMAGES,
  INSTANCE,
  INSTANCE_TYPES,
  isSoldOut,
  REGIONS,
  SECURITY_GROUP,
  SUBNET,
  VOLUME,
  VPC,
  zonesOf,
} from "./market";
import { MONITOR_SERVICES, SPOT_ACTIONS } from "./monitor-actions";
import { POWER_ACTIONS, stoppedModeOf } from "./power-actions";

function owned(
  key: string,
  type: string,
  describe: (resource: Resource, place: Place) => JsonObject,
): Action {
  return listByNumber(100, [key], (params, place) =>
    place
      .all(type)
      .filter(
        ({ properties }) =>
          matches(params.VpcId, properties.vpcId) && matches(params.ZoneId, properties.zoneId),
      )
      .map((resource) => describe(resource, place)),
  );
}

function linkOf(place: Place, type: string, name: string, id: string): JsonObject | undefined {
  return place.all(type, { [name]: id })[0]?.properties;
}

function describeInstance(machine: Machine, place: Place): JsonObject {
  const { id } = machine;
  const { eipAddress, instanceName, primaryIpAddress, tags } = place.find(INSTANCE, id)?.properties ?? {};
  const IpAddress = eipAddress
    ? publicAddress(id)
    : place.find(ADDRESS, linkOf(place, ASSOCIATE, "instanceId", id)?.allocationId)?.properties.eipAddress;
  return {
    InstanceId: id,
    InstanceName: instanceName,
    Tags: objectsIn(tags).map(({ key, value }) => ({ Key: key, Value: value })),
    InstanceTypeId: machine.type.id,
    ZoneId: machine.zone,
    Status: machine.stopped ? "STOPPED" : "RUNNING",
    StoppedMode: stoppedModeOf(machine),
    CreatedAt: new Date(machine.startedAt).toISOString(),
    ...chargeFields(machine),
    EipAddress: IpAddress ? { IpAddress } : null,
    NetworkInterfaces: [{ PrimaryIpAddress: primaryIpAddress }],
  };
}

export const ACTIONS: Record<string, Record<string, Action>> = {
  ...MONITOR_SERVICES,
  sts: {
    GetCallerIdentity: (_params, { tenant }) => ({
      AccountId: 2_100_000_000 + parseInt(tenant.id.slice(-6), 16),
    }),
  },
  ecs: {
    DescribeRegions: listByToken(20, ["Regions"], () => REGIONS.map((RegionId) => ({ RegionId }))),
    DescribeZones: (_params, { region }) => ({ Zones: zonesOf(region).map((ZoneId) => ({ ZoneId })) }),
    DescribeImages: listByToken(100, ["Images"], () => IMAGES),
    DescribeKeyPairs: listByToken(100, ["KeyPairs"], () => KEY_PAIRS.map((KeyPairName) => ({ KeyPairName }))),
    DescribeHpcClusters: listByToken(100, ["HpcClusters"], () => [
      { HpcClusterId: HPC_CLUSTER_ID, Name: "rdma-island" },
    ]),
    DescribeDeploymentSets: listByToken(100, ["DeploymentSets"], () => [
      { DeploymentSetId: DEPLOYMENT_SET_ID, DeploymentSetName: "spread" },
    ]),
    DescribeInstanceTypes: listByToken(100, ["InstanceTypes"], () =>
      INSTANCE_TYPES.map(({ id, cpu, memory, gpu, gpuModel }) => ({
        InstanceTypeId: id,
        Processor: { Cpus: cpu },
        Memory: { Size: memory * 1024 },
        Gpu: gpu ? { GpuDevices: [{ Count: gpu, ProductName: gpuModel }] } : null,
      })),
    ),
    DescribeAvailableResource: (params, { tenant, region }) => ({
      AvailableZones: zonesOf(region)
        .filter((zone) => matches(params.ZoneId, zone))
        .map((ZoneId) => ({
          ZoneId,
          AvailableResources: [
            {
              Type: required(params, "DestinationResource"),
              SupportedResources: INSTANCE_TYPES.map((type) => ({
                Value: type.id,
                Status:
                  isSoldOut(type, ZoneId) ||
                  (isSpot(params.SpotStrategy) && !hasSpotStock(tenant, type.id, ZoneId))
                    ? "SoldOut"
                    : "Available",
              })),
            },
          ],
        })),
    }),
    ...SPOT_ACTIONS,
    ...POWER_ACTIONS,
    DescribeInstances: listByToken(100, ["Instances"], (params, place) => {
      const ids = listParam(params, "InstanceIds");
      return runningIn(place)
        .filter(({ id }) => ids.length === 0 || ids.includes(id))
        .map((machine) => describeInstance(machine, place));
    }),
  },
  vpc: {
    DescribeVpcs: owned("Vpcs", VPC, ({ id, properties }) => ({
      VpcId: id,
      VpcName: properties.vpcName,
      CidrBlock: properties.cidrBlock,
    })),
    DescribeSubnets: owned("Subnets", SUBNET, (subnet) => ({
      SubnetId: subnet.id,
      SubnetName: subnet.properties.subnetName,
      VpcId: subnet.properties.vpcId,
      ZoneId: subnet.properties.zoneId,
      CidrBlock: subnet.properties.cidrBlock,
      Ipv6CidrBlock: subnet.properties.enableIpv6 ? "2001:db8::/64" : "",
      AvailableIpAddressCount: freeAddresses(subnet),
    })),
    DescribeSecurityGroups: owned("SecurityGroups", SECURITY_GROUP, ({ id, properties }) => ({
      SecurityGroupId: id,
      SecurityGroupName: properties.securityGroupName,
    })),
    DescribeEipAddresses: owned("EipAddresses", ADDRESS, ({ id, properties }, place) => ({
      AllocationId: id,
      EipAddress: properties.eipAddress,
      Name: properties.name,
      InstanceId: linkOf(place, ASSOCIATE, "allocationId", id)?.instanceId,
    })),
  },
  storage_ebs: {
    DescribeVolumes: owned("Volumes", VOLUME, ({ id, properties }, place) => ({
      VolumeId: id,
      VolumeName: properties.volumeName,
      Size: properties.size,
      InstanceId: linkOf(place, ATTACH, "volumeId", id)?.instanceId,
    })),
  },
};
