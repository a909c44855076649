import type { Json, JsonObject } from "@/lib/platform/json";
import { NOT_GIVEN } from "@/lib/spec/placeholders";
import type { Neighbours } from "../blueprint";

// A file that creates its own network becomes a spec with a new network.

/** Each cloud has its own Terraform types for the parts of a network. */
export interface NetworkTypes {
  vpc: string;
  vswitch: string;
  securityGroup: string;
}

export const ALIBABA_NETWORK: NetworkTypes = {
  vpc: "alicloud_vpc",
  vswitch: "alicloud_vswitch",
  securityGroup: "alicloud_security_group",
};

export interface OwnSwitch {
  id: Json;
  vpcId: Json;
  zoneId: Json;
  cidrBlock: Json;
}

export function findSwitch(
  neighbours: Neighbours,
  types: NetworkTypes,
  id: Json = null,
): OwnSwitch | undefined {
  const found = neighbours.find(id, types.vswitch);
  return (
    found && {
      id,
      vpcId: found.vpc_id || NOT_GIVEN,
      zoneId: found.zone_id || found.availability_zone || NOT_GIVEN,
      cidrBlock: found.cidr_block || NOT_GIVEN,
    }
  );
}

export function takeSwitch(neighbours: Neighbours, { id }: OwnSwitch): void {
  neighbours.take(id, ["vpc_id", "zone_id", "availability_zone", "cidr_block"]);
}

/** Gives the values for the VPC around new vSwitches. In an existing VPC, `sourceField` marks them as new. */
export function takeVpc(
  neighbours: Neighbours,
  types: NetworkTypes,
  vpcId: Json,
  sourceField: string,
): JsonObject {
  const vpc = neighbours.find(vpcId, types.vpc);
  if (!vpc) return { vpcSource: "existing", vpcId, [sourceField]: "new" };
  neighbours.take(vpcId, ["cidr_block"]);
  return { vpcSource: "new", vpcCidr: vpc.cidr_block || NOT_GIVEN, vpcId: undefined };
}

/** Blueprints have different names for the vSwitch and security group fields. */
interface NetworkFields {
  vswitch: "vswitch" | "subnet";
  securityGroup: "securityGroupId" | "securityGroupIds";
}

/** What a file names by its id is existing. What it creates, or does not name, is new. */
export function impliedNetwork(
  values: JsonObject,
  neighbours: Neighbours,
  types = ALIBABA_NETWORK,
  { vswitch, securityGroup }: NetworkFields = { vswitch: "vswitch", securityGroup: "securityGroupId" },
): JsonObject {
  const [switchId, groups] = [values[`${vswitch}Id`], values[securityGroup]];
  const own = findSwitch(neighbours, types, switchId);
  const groupIds = [groups ?? []].flat();
  const ownGroups = groupIds.every((id) => neighbours.find(id, types.securityGroup));
  // An existing security group can lie only in an existing VPC.
  if (!own || (!ownGroups && neighbours.find(own.vpcId, types.vpc))) {
    if (!switchId && !groups) return {};
    return {
      vpcSource: "existing",
      [`${vswitch}Source`]: switchId ? "existing" : "new",
      securityGroupSource: groups ? "existing" : "new",
    };
  }
  takeSwitch(neighbours, own);
  const vpc = takeVpc(neighbours, types, own.vpcId, `${vswitch}Source`);
  if (ownGroups) for (const id of groupIds) neighbours.take(id, ["vpc_id"]);
  return {
    ...vpc,
    zoneId: own.zoneId,
    [`${vswitch}Id`]: undefined,
    [`${vswitch}Cidr`]: own.cidrBlock,
    [securityGroup]: ownGroups ? undefined : groups,
    securityGroupSource: vpc.vpcSource === "new" ? undefined : ownGroups ? "new" : "existing",
  };
}

export const FILE_SYSTEM = "alicloud_nas_file_system";

/** A file system that the file creates is new, and its mount target follows the cluster's network. */
export function impliedStorage({ volumeId }: JsonObject, neighbours: Neighbours): JsonObject {
  const own = neighbours.find(volumeId, FILE_SYSTEM);
  if (!own) return { volumeSource: volumeId ? "existing" : "new" };
  neighbours.take(volumeId, ["storage_type", "protocol_type"]);
  return {
    volumeSource: "new",
    storageType: own.storage_type,
    volumeProtocol: own.protocol_type,
    volumeId: undefined,
    volumeMountpoint: undefined,
  };
}
