import { objectOrEmpty } from "@/lib/platform/json";
import { type Action, listByNumber, matches, required } from "../action";
import { notFound } from "../refusal";
import { FILE_SYSTEM, freeAddresses, MOUNT_TARGET, VPC, VSWITCH } from "./network";

/** No blueprint makes an address, so this one lets a scan find an unused address. */
const UNUSED_ADDRESS = {
  AllocationId: "eip-sandboxleftover",
  Name: "old-bastion",
  IpAddress: "203.0.113.77",
  Status: "Available",
};

export const VPC_ACTIONS: Record<string, Action> = {
  DescribeEipAddresses: listByNumber(100, ["EipAddresses", "EipAddress"], (params, { region }) =>
    region === "cn-beijing" && matches(params.Status, "Available") ? [UNUSED_ADDRESS] : [],
  ),
  DescribeVpcs: listByNumber(50, ["Vpcs", "Vpc"], (_params, place) =>
    place.all(VPC).map(({ id, properties }) => ({
      VpcId: id,
      VpcName: properties.vpcName,
      CidrBlock: properties.cidrBlock,
    })),
  ),
  DescribeVSwitches: listByNumber(50, ["VSwitches", "VSwitch"], (params, place) =>
    place
      .all(VSWITCH)
      .filter(
        ({ properties }) =>
          matches(params.VpcId, properties.vpcId) && matches(params.ZoneId, properties.zoneId),
      )
      .map((vswitch) => ({
        VSwitchId: vswitch.id,
        VpcId: vswitch.properties.vpcId,
        VSwitchName: vswitch.properties.vswitchName,
        CidrBlock: vswitch.properties.cidrBlock,
        ZoneId: vswitch.properties.zoneId,
        AvailableIpAddressCount: freeAddresses(vswitch),
      })),
  ),
};

export const NAS_ACTIONS: Record<string, Action> = {
  DescribeFileSystems: listByNumber(100, ["FileSystems", "FileSystem"], (_params, place) =>
    place.all(FILE_SYSTEM).map(({ id, properties }) => ({
      FileSystemId: id,
      Description: properties.description,
      StorageType: properties.storageType,
      ProtocolType: properties.protocolType,
      Tags: { Tag: Object.entries(objectOrEmpty(properties.tags)).map(([Key, Value]) => ({ Key, Value })) },
      MountTargets: {
        MountTarget: place
          .all(MOUNT_TARGET, { fileSystemId: id })
          .map((target) => ({ MountTargetDomain: target.properties.mountTargetDomain })),
      },
    })),
  ),
  DescribeMountTargets: listByNumber(100, ["MountTargets", "MountTarget"], (params, place) => {
    const fileSystemId = required(params, "FileSystemId");
    if (!place.find(FILE_SYSTEM, fileSystemId)) notFound("InvalidFileSystem.NotFound", "file system");
    return place.all(MOUNT_TARGET, { fileSystemId }).map(({ properties }) => ({
      MountTargetDomain: properties.mountTargetDomain,
      VpcId: properties.vpcId,
    }));
  }),
};
