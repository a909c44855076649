import { objectOrEmpty } from "@/lib/platform/json";
import { type Action, byNumber, matches, required } from "../paging";
import { Refusal } from "../refusal";
import { FILE_SYSTEM, freeAddresses, MOUNT_TARGET, VPC, VSWITCH } from "./network";

export const VPC_ACTIONS: Record<string, Action> = {
  // No blueprint makes an address, so the account has one that someone left.
  DescribeEipAddresses: (params, { region }) =>
    byNumber(
      params,
      100,
      ["EipAddresses", "EipAddress"],
      region === "cn-beijing" && matches(params.Status, "Available")
        ? [
            {
              AllocationId: "eip-sandboxleftover",
              Name: "old-bastion",
              IpAddress: "203.0.113.77",
              Status: "Available",
            },
          ]
        : [],
    ),
  DescribeVpcs: (params, place) =>
    byNumber(
      params,
      50,
      ["Vpcs", "Vpc"],
      place.all(VPC).map(({ id, properties }) => ({
        VpcId: id,
        VpcName: properties.vpcName,
        CidrBlock: properties.cidrBlock,
      })),
    ),
  DescribeVSwitches: (params, place) =>
    byNumber(
      params,
      50,
      ["VSwitches", "VSwitch"],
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
  DescribeFileSystems: (params, place) =>
    byNumber(
      params,
      100,
      ["FileSystems", "FileSystem"],
      place.all(FILE_SYSTEM).map(({ id, properties }) => ({
        FileSystemId: id,
        Description: properties.description,
        StorageType: properties.storageType,
        ProtocolType: properties.protocolType,
        Tags: { Tag: Object.entries(objectOrEmpty(properties.tags)).map(([Key, Value]) => ({ Key, Value })) },
        MountTargets: {
          MountTarget: place
            .all(MOUNT_TARGET)
            .filter((target) => target.properties.fileSystemId === id)
            .map((target) => ({ MountTargetDomain: target.properties.mountTargetDomain })),
        },
      })),
    ),
  DescribeMountTargets(params, place) {
    const system = place.find(FILE_SYSTEM, required(params, "FileSystemId"));
    if (!system) throw new Refusal("InvalidFileSystem.NotFound", "The file system does not exist.", 404);
    const targets = place.all(MOUNT_TARGET).filter(({ properties }) => properties.fileSystemId === system.id);
    return byNumber(
      params,
      100,
      ["MountTargets", "MountTarget"],
      targets.map(({ properties }) => ({
        MountTargetDomain: properties.mountTargetDomain,
        VpcId: properties.vpcId,
      })),
    );
  },
};
