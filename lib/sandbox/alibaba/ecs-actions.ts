import { range, sum, sumBy } from "es-toolkit";
import * as z from "zod";
import type { Billing } from "@/lib/clouds/billing";
import type { JsonObject } from "@/lib/platform/json";
import {
  type Action,
  isoSeconds,
  listByNumber,
  listByToken,
  matches,
  type Params,
  required,
} from "../action";
import { chargeFields, isSpot } from "../fleet/billing";
import { runningIn } from "../fleet/machines";
import { hasSpotStock, spotPrice } from "../fleet/spot-market";
import type { Machine } from "../machine";
import { idFrom } from "../noise";
import { Refusal, refuseIf } from "../refusal";
import type { Place, Tenant } from "../tenant";
import { EHPC_CLUSTER_V2, loginNodeOf } from "./ehpc-v2";
import { EHPC_CLUSTER } from "./ehpc";
import { IMAGES, KEY_PAIRS } from "./images";
import {
  diskPrice,
  INSTANCE_TYPES,
  instanceType,
  REGIONS,
  stockOf,
  UNPROTECTED_SHARE,
  zonesOf,
} from "./market";
import { SPOT_ACTIONS } from "./monitor-actions";
import { hostIn, publicAddress, SECURITY_GROUP, VSWITCH } from "./network";

/** Hours charged for each unit of a term: a subscription costs less than the hours in it. */
const CHARGED_HOURS: Record<string, number> = { Hour: 1, Week: 135, Month: 480, Year: 4900 };

/** The Sandbox reports this quota but does not enforce it. */
const VCPU_QUOTA = 10_000;

/** Nodes take their disks with them, so this one lets a scan find an unused disk. */
const UNUSED_DISK = { DiskId: "d-sandboxleftover", DiskName: "old-scratch", Size: 500, Status: "Available" };

function vcpusOf(typeId: string): number {
  return INSTANCE_TYPES.find(({ id }) => id === typeId)?.cpu ?? 0;
}

function offers(params: Params, tenant: Tenant, zone: string): JsonObject[] {
  if (params.DestinationResource === "SystemDisk") {
    const type = INSTANCE_TYPES.find(({ id }) => id === required(params, "InstanceType"));
    return type && stockOf(type, zone)
      ? type.disks.map((Value) => ({ Value, StatusCategory: "WithStock" }))
      : [];
  }
  return INSTANCE_TYPES.flatMap((type) => {
    const usual = stockOf(type, zone);
    const StatusCategory =
      usual && isSpot(params.SpotStrategy) && !hasSpotStock(tenant, type.id, zone) ? "WithoutStock" : usual;
    return StatusCategory ? [{ Value: type.id, StatusCategory }] : [];
  });
}

function describePrice(params: Params, { tenant }: Place): JsonObject {
  const type = instanceType(required(params, "InstanceType"));
  const { PriceUnit = "Hour", Period = "1", SpotStrategy = "NoSpot" } = params;
  const spot = SpotStrategy !== "NoSpot";
  if (spot && (PriceUnit !== "Hour" || Period !== "1"))
    throw new Refusal("InvalidParameter", "A spot price is for one hour.");
  const hours = (CHARGED_HOURS[PriceUnit] ?? 1) * Number(Period);
  const disk = (name: string, size: number): number =>
    diskPrice(
      params[`${name}.Category`] ?? "cloud_essd",
      params[`${name}.PerformanceLevel`] ?? "PL1",
      Number(params[`${name}.Size`] ?? size),
    );
  const category = params["SystemDisk.Category"] ?? "cloud_efficiency";
  refuseIf(
    !type.disks.includes(category),
    "InvalidSystemDiskCategory.ValueNotSupported",
    `${type.id} does not support ${category}.`,
  );
  const share = params.SpotDuration === "0" ? UNPROTECTED_SHARE : 1;
  const hourly = {
    instanceType: spot ? share * spotPrice(tenant, type, required(params, "ZoneId")) : type.hourly,
    systemDisk: disk("SystemDisk", 20),
    dataDisk: sum(range(1, 17).map((number) => disk(`DataDisk.${number}`, 0))),
  };
  const DetailInfo = Object.entries(hourly).map(([Resource, price]) => ({
    Resource,
    TradePrice: Number((price * hours).toFixed(4)),
  }));
  const TradePrice = Number(sum(DetailInfo.map((detail) => detail.TradePrice)).toFixed(4));
  return { PriceInfo: { Price: { Currency: "CNY", TradePrice, DetailInfos: { DetailInfo } } } };
}

function describeInstance(machine: Machine, place: Place): JsonObject {
  const cluster = machine.pool === "Login" ? place.find(EHPC_CLUSTER_V2, machine.owner) : undefined;
  const isPublic = cluster && loginNodeOf(cluster.properties)?.EipResource.AutoCreate;
  return {
    InstanceId: machine.id,
    InstanceName: machine.name,
    InstanceType: machine.type.id,
    ZoneId: machine.zone,
    Status: "Running",
    CreationTime: isoSeconds(machine.startedAt),
    ...chargeFields(machine),
    EipAddress: { IpAddress: isPublic ? publicAddress(cluster.id) : "" },
    VpcAttributes: cluster && {
      PrivateIpAddress: { IpAddress: [hostIn(place.find(VSWITCH, cluster.properties.clusterVswitchId), 2)] },
    },
  };
}

const InstanceIds = z.array(z.string()).max(100);

export const ECS_ACTIONS: Record<string, Action> = {
  ...SPOT_ACTIONS,
  DescribePrice: describePrice,
  DescribeAccountAttributes(_params, place) {
    const used = (kind: Billing): number =>
      sumBy(runningIn(place), ({ billing, type }) => (billing === kind ? vcpusOf(type.id) : 0));
    const attributes = {
      "max-postpaid-instance-vcpu-count": VCPU_QUOTA,
      "used-postpaid-instance-vcpu-count": used("onDemand"),
      "max-spot-instance-vcpu-count": VCPU_QUOTA,
      "used-spot-instance-vcpu-count": used("spot"),
      "real-name-authentication": !place.tenant.isFresh,
    };
    const AccountAttributeItem = Object.entries(attributes).map(([AttributeName, value]) => ({
      AttributeName,
      AttributeValues: { ValueItem: [{ Value: String(value) }] },
    }));
    return { AccountAttributeItems: { AccountAttributeItem } };
  },
  DescribeDisks: listByToken(500, ["Disks", "Disk"], (params, place) => {
    const owner = runningIn(place).find(({ id }) => id === params.InstanceId)?.owner;
    const cluster = place.find(EHPC_CLUSTER, owner)?.properties;
    if (cluster) {
      const { systemDiskType: Category, systemDiskSize: Size, systemDiskLevel: PerformanceLevel } = cluster;
      return [{ Type: "system", Category, Size, PerformanceLevel }];
    }
    return place.region === "cn-beijing" && matches(params.Status, "Available") ? [UNUSED_DISK] : [];
  }),
  DescribeRegions: () => ({
    Regions: {
      Region: Object.entries(REGIONS).map(([RegionId, { name }]) => ({ RegionId, LocalName: name })),
    },
  }),
  DescribeZones: (_params, { region }) => ({
    Zones: {
      Zone: zonesOf(region).map((ZoneId) => ({ ZoneId, LocalName: `Zone ${ZoneId.at(-1)?.toUpperCase()}` })),
    },
  }),
  DescribeInstanceTypes: listByToken(1600, ["InstanceTypes", "InstanceType"], () =>
    INSTANCE_TYPES.map((type) => ({
      InstanceTypeId: type.id,
      CpuCoreCount: type.cpu,
      MemorySize: type.memory,
      GPUAmount: type.gpu,
      GPUSpec: type.gpuModel,
      CpuArchitecture: "X86",
    })),
  ),
  DescribeAvailableResource: (params, { tenant, region }) => ({
    AvailableZones: {
      AvailableZone: zonesOf(region)
        .filter((zone) => matches(params.ZoneId, zone))
        .map((ZoneId) => ({
          ZoneId,
          AvailableResources: {
            AvailableResource: [
              {
                Type: required(params, "DestinationResource"),
                SupportedResources: { SupportedResource: offers(params, tenant, ZoneId) },
              },
            ],
          },
        })),
    },
  }),
  DescribeImages: listByNumber(100, ["Images", "Image"], (params) =>
    IMAGES.filter(({ owner }) => matches(params.ImageOwnerAlias, owner)).map(({ id, name, size, owner }) => ({
      ImageOwnerAlias: owner,
      ImageId: id,
      ImageName: name,
      OSNameEn: name,
      Size: size,
    })),
  ),
  DescribeInstances: listByToken(100, ["Instances", "Instance"], (params, place) => {
    const ids = InstanceIds.parse(JSON.parse(required(params, "InstanceIds")));
    return runningIn(place)
      .filter(({ id }) => ids.includes(id))
      .map((machine) => describeInstance(machine, place));
  }),
  DescribeKeyPairs: listByNumber(50, ["KeyPairs", "KeyPair"], () =>
    KEY_PAIRS.map((KeyPairName) => ({ KeyPairName, KeyPairFingerPrint: idFrom("", KeyPairName) })),
  ),
  DescribeSecurityGroups: listByToken(100, ["SecurityGroups", "SecurityGroup"], (params, place) =>
    place
      .all(SECURITY_GROUP)
      .filter(({ properties }) => matches(params.VpcId, properties.vpcId))
      .map(({ id, properties }) => ({
        SecurityGroupId: id,
        SecurityGroupName: properties.securityGroupName,
      })),
  ),
};
