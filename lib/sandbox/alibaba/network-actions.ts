import { type Action, byNumber, matches, required } from "../paging";
import { Refusal } from "../refusal";
import { FILE_SYSTEM, freeAddresses, MOUNT_TARGET, VPC, VSWITCH } from "./network";

export const VPC_ACTIONS: Record<string, Action> = {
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
