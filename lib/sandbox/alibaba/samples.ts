import type { JsonObject } from "@/lib/platform/json";
import { idFrom } from "../noise";
import { notFound } from "../refusal";
import { Place, type Resource, type Tenant } from "../tenant";
import { CERTIFICATE, MANAGED, NODE_POOL } from "./kubernetes";
import { REGIONS, zonesOf } from "./market";
import { FILE_SYSTEM, MOUNT_TARGET, SECURITY_GROUP, VPC, VSWITCH } from "./network";

function samples(region: string, createdAt: string): Resource[] {
  const sample = (type: string, prefix: string, properties: JsonObject, variant = ""): Resource => ({
    id: idFrom(prefix, region, type, variant),
    type,
    region,
    properties,
    createdAt,
    sample: true,
  });
  const vpc = sample(VPC, "vpc-", { vpcName: "shared-lab", cidrBlock: "172.16.0.0/16" });
  const vpcId = vpc.id;
  const switches = zonesOf(region).map((zoneId, index) =>
    sample(
      VSWITCH,
      "vsw-",
      { vswitchName: `shared-lab-${zoneId.at(-1)}`, vpcId, zoneId, cidrBlock: `172.16.${index * 16}.0/20` },
      zoneId,
    ),
  );
  const files = sample(FILE_SYSTEM, "0", {
    description: "shared-datasets",
    protocolType: "NFS",
    storageType: "Capacity",
  });
  const mountTargetDomain = `${files.id}-lab.${region}.nas.sandbox.invalid`;
  const vswitchIds = switches.map(({ id }) => id);
  const cluster = sample(MANAGED, "c", {
    name: "shared-k8s",
    version: "1.28.15-aliyun.1",
    clusterSpec: "ack.pro.small",
    vpcId,
    vswitchIds,
    serviceCidr: "192.168.0.0/16",
    podCidr: "10.64.0.0/16",
    nodeCidrMask: 25,
    certificateAuthority: CERTIFICATE,
  });
  // No list offers this pool's type or key pair any more, as happens with old pools.
  const pool = sample(NODE_POOL, `${cluster.id}:np`, {
    clusterId: cluster.id,
    nodePoolName: "legacy-workers",
    vswitchIds,
    instanceTypes: ["ecs.sn2ne.xlarge"],
    keyName: "retired-key",
    desiredSize: "3",
    instanceChargeType: "PostPaid",
    multiAzPolicy: "PRIORITY",
    systemDiskCategory: "cloud_efficiency",
    systemDiskSize: 120,
  });
  return [
    cluster,
    { ...pool, properties: { ...pool.properties, nodePoolId: pool.id.split(":")[1] } },
    vpc,
    ...switches,
    sample(SECURITY_GROUP, "sg-", { securityGroupName: "shared-lab", vpcId }),
    files,
    sample(MOUNT_TARGET, "mt-", {
      fileSystemId: files.id,
      vpcId,
      vswitchId: switches[0]?.id,
      mountTargetDomain,
    }),
  ];
}

/** A region starts with a network, a file system and an ACK cluster, to try using and importing them. */
export function enterRegion(tenant: Tenant, region: string): Place {
  if (!Object.hasOwn(REGIONS, region)) notFound("InvalidRegionId.NotFound", `region ${region}`);
  const place = new Place(tenant, region);
  if (place.all(VPC).length === 0) tenant.put(...samples(region, tenant.now.toISOString()));
  return place;
}
