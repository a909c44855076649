import type { JsonObject } from "@/lib/platform/json";
import type { InstanceType } from "../machine";
import { idFrom } from "../noise";
import { notFound } from "../refusal";
import { Place, type Resource, type Tenant } from "../tenant";

// The names are real. Every price and stock level is made up.

export const REGIONS = ["cn-beijing", "cn-shanghai", "cn-guangzhou"];

export const VPC = "volcengine:vpc/vpc:Vpc";
export const SUBNET = "volcengine:vpc/subnet:Subnet";
export const SECURITY_GROUP = "volcengine:vpc/securityGroup:SecurityGroup";
export const ADDRESS = "volcengine:eip/address:Address";
export const ASSOCIATE = "volcengine:eip/associate:Associate";
export const VOLUME = "volcengine:ebs/volume:Volume";
export const ATTACH = "volcengine:ebs/volumeAttach:VolumeAttach";
export const INSTANCE = "volcengine:ecs/instance:Instance";

export const HPC_CLUSTER_ID = "hpcCluster-sandbox";
export const DEPLOYMENT_SET_ID = "dps-sandbox";

export const IMAGES = [
  { ImageId: "image-sandboxubuntu", ImageName: "Ubuntu 22.04 64 bit", Visibility: "public", Size: 20 },
  { ImageId: "image-sandboxvelinux", ImageName: "veLinux 2.0 64 bit", Visibility: "public", Size: 20 },
  { ImageId: "image-sandboxlab", ImageName: "lab-cuda-12", Visibility: "private", Size: 40 },
];

export const INSTANCE_TYPES: InstanceType[] = [
  ...Object.entries({ c3i: 2, g3i: 4, r3i: 8 }).flatMap(([family, ratio]) =>
    Object.entries({ large: 2, xlarge: 4, "2xlarge": 8, "4xlarge": 16, "8xlarge": 32 }).map(
      ([size, cpu]) => ({
        id: `ecs.${family}.${size}`,
        cpu,
        memory: cpu * ratio,
        gpu: 0,
        gpuModel: "",
        hourly: cpu * (0.13 + 0.03 * ratio),
      }),
    ),
  ),
  { id: "ecs.gni2.3xlarge", cpu: 14, memory: 56, gpu: 1, gpuModel: "A10", hourly: 9.8 },
  { id: "ecs.ebmg3i.48xlarge", cpu: 192, memory: 768, gpu: 0, gpuModel: "", hourly: 48 },
];

export function zonesOf(region: string): string[] {
  return [`${region}-a`, `${region}-b`];
}

/** A region's first zone has sold out of GPUs. */
export function isSoldOut({ gpu }: InstanceType, zone: unknown): boolean {
  return gpu > 0 && String(zone).endsWith("-a");
}

export function instanceType(id: unknown): InstanceType {
  return (
    INSTANCE_TYPES.find((candidate) => candidate.id === id) ??
    notFound("InvalidInstanceType.NotFound", `instance type ${id}`)
  );
}

/** A region starts with a network, an address and volumes, so that "use existing" can be tried. */
export function enterRegion(tenant: Tenant, region: string): Place {
  if (!REGIONS.includes(region)) notFound("InvalidRegion.NotFound", `region ${region}`);
  const place = new Place(tenant, region);
  const sample = (type: string, prefix: string, properties: JsonObject): Resource => ({
    id: idFrom(prefix, region, JSON.stringify(properties)),
    type,
    region,
    properties,
    createdAt: tenant.now.toISOString(),
    sample: true,
  });
  if (place.all(VPC).length > 0) return place;
  const vpc = sample(VPC, "vpc-", { vpcName: "shared-lab", cidrBlock: "172.16.0.0/16", enableIpv6: true });
  tenant.put(
    vpc,
    sample(SECURITY_GROUP, "sg-", { securityGroupName: "shared-lab", vpcId: vpc.id }),
    sample(ADDRESS, "eip-", { billingType: "PostPaidByTraffic", eipAddress: "203.0.113.254" }),
    ...zonesOf(region).flatMap((zoneId, index) => [
      sample(SUBNET, "subnet-", {
        subnetName: `shared-lab-${zoneId.at(-1)}`,
        vpcId: vpc.id,
        zoneId,
        cidrBlock: `172.16.${index * 16}.0/20`,
        enableIpv6: index === 0,
      }),
      sample(VOLUME, "vol-", { volumeName: "datasets", zoneId, volumeType: "ESSD_PL0", size: 500 }),
    ]),
  );
  return place;
}
