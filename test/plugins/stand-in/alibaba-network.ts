import { pick } from "es-toolkit";
import { Refusal } from "@/lib/sandbox/refusal";
import { type Kind, newId, patch } from "./account";
import { matching, withTags } from "./requests";

// From the models of the SDKs vpc-20160428, ecs-20140526 and nas-20170626, and their references' error codes.

export const REGION = "cn-hangzhou";
export const RESOURCE_GROUP = "rg-default";

const NETWORK: Kind = { missing: ["InvalidVpcId.NotFound", 404], name: "VpcName" };
export const SWITCH: Kind = { missing: ["InvalidVSwitchId.NotFound", 404], name: "VSwitchName" };
const GROUP: Kind = { missing: ["InvalidSecurityGroupId.NotFound", 404], name: "SecurityGroupName" };
const RULE: Kind = { missing: ["InvalidSecurityGroupRule.RuleNotExist", 400] };
const FILES: Kind = { missing: ["InvalidFileSystem.NotFound", 404], name: "Description" };
const MOUNT: Kind = { missing: ["InvalidMountTarget.NotFound", 404] };

const page = (outer, inner, items) => ({ [outer]: { [inner]: items }, TotalCount: items.length });

function tagsOf({ ResourceId: [id] }, account) {
  const tags = account.objects.get(id)?.body.Tags;
  if (!tags) throw new Refusal("InvalidResourceId.NotFound", `The resource ${id} does not exist.`, 404);
  return tags;
}

function retag(input, account) {
  const tags = tagsOf(input, account);
  tags.Tag = withTags(tags.Tag, input.Tag, input.TagKey);
}

const TAGGING = {
  TagResources: retag,
  UntagResources: retag,
  UnTagResources: retag,
  ListTagResources: (input, account) =>
    page(
      "TagResources",
      "TagResource",
      tagsOf(input, account).Tag.map(({ Key, Value }) => ({ TagKey: Key, TagValue: Value })),
    ),
};

/** The actions that make, change and delete one kind, whose id is in `key`. */
function actionsOf(kind, { key, prefix, fields, defaults, within }) {
  return {
    create(input, account) {
      if (within) account.get(NETWORK, input.VpcId);
      const id = newId(prefix);
      const common = {
        Description: "",
        ResourceGroupId: RESOURCE_GROUP,
        Tags: { Tag: withTags([], input.Tag) },
      };
      account.add(kind, id, { [key]: id, ...common, ...defaults, ...pick(input, fields) });
      return { [key]: id };
    },
    modify: (input, account) => void patch(account.get(kind, input[key]), pick(input, fields)),
    delete: (input, account) => account.remove(kind, input[key]),
  };
}

const networks = actionsOf(NETWORK, {
  key: "VpcId",
  prefix: "vpc-",
  fields: ["VpcName", "CidrBlock", "Description"],
  defaults: { Status: "Available", RegionId: REGION, DnsHostnameStatus: "DISABLED", EnabledIpv6: false },
});
const switches = actionsOf(SWITCH, {
  key: "VSwitchId",
  prefix: "vsw-",
  within: true,
  fields: ["VSwitchName", "CidrBlock", "VpcId", "ZoneId", "Description"],
  defaults: { Status: "Available", Ipv6CidrBlock: "", AvailableIpAddressCount: 4000 },
});

export const VPC = {
  ...TAGGING,
  CreateVpc: networks.create,
  ModifyVpcAttribute: networks.modify,
  DeleteVpc: networks.delete,
  // These two answer for a missing one with an empty id.
  DescribeVpcAttribute: ({ VpcId }, account) => account.find(NETWORK, VpcId) ?? { VpcId: "" },
  DescribeVSwitchAttributes: ({ VSwitchId }, account) => account.find(SWITCH, VSwitchId) ?? { VSwitchId: "" },
  DescribeVpcs: ({ VpcId }, account) => page("Vpcs", "Vpc", matching(account.all(NETWORK), { VpcId })),
  DescribeRouteTableList: ({ VpcId }) =>
    page("RouterTableList", "RouterTableListType", [
      {
        VpcId,
        RouteTableId: `vtb${VpcId.slice(3)}`,
        RouteTableType: "System",
        ResourceGroupId: RESOURCE_GROUP,
      },
    ]),
  DescribeNatGateways: () => page("NatGateways", "NatGateway", []),
  CreateVSwitch(input, account) {
    const twin = matching(account.all(SWITCH), pick(input, ["VpcId", "CidrBlock"]))[0];
    if (twin) throw new Refusal("InvalidCidrBlock.Overlapped", `It overlaps ${twin.VSwitchId}.`);
    return switches.create(input, account);
  },
  ModifyVSwitchAttribute: switches.modify,
  DeleteVSwitch: switches.delete,
  DescribeVSwitches: (input, account) =>
    page(
      "VSwitches",
      "VSwitch",
      matching(account.all(SWITCH), pick(input, ["VpcId", "ZoneId", "VSwitchId"])),
    ),
};

const groups = actionsOf(GROUP, {
  key: "SecurityGroupId",
  prefix: "sg-",
  within: true,
  fields: ["SecurityGroupName", "VpcId", "Description", "InnerAccessPolicy"],
  defaults: { SecurityGroupType: "normal", InnerAccessPolicy: "Accept" },
});

const ruleId = (groupId, { IpProtocol, PortRange, NicType, SourceCidrIp, Policy, Priority }) =>
  [groupId, "ingress", IpProtocol, PortRange, NicType, SourceCidrIp, Policy, Priority].join(":");

export const ECS = {
  ...TAGGING,
  CreateSecurityGroup: groups.create,
  ModifySecurityGroupAttribute: groups.modify,
  ModifySecurityGroupPolicy: groups.modify,
  DeleteSecurityGroup: groups.delete,
  DescribeSecurityGroups: (input, account) =>
    page(
      "SecurityGroups",
      "SecurityGroup",
      matching(account.all(GROUP), pick(input, ["VpcId", "SecurityGroupId"])),
    ),
  DescribeSecurityGroupAttribute: ({ SecurityGroupId }, account) => ({
    ...account.get(GROUP, SecurityGroupId),
    Permissions: { Permission: account.all(RULE, SecurityGroupId) },
  }),
  // Neither minds a rule that is there already, or is not.
  AuthorizeSecurityGroup({ SecurityGroupId, Permissions: [rule] }, account) {
    account.get(GROUP, SecurityGroupId);
    const shown = {
      ...rule,
      Direction: "ingress",
      IpProtocol: rule.IpProtocol.toUpperCase(),
      Policy: "Accept",
    };
    const id = ruleId(SecurityGroupId, rule);
    if (!account.find(RULE, id)) account.add(RULE, id, shown, SecurityGroupId);
  },
  RevokeSecurityGroup({ SecurityGroupId, Permissions, ...rule }, account) {
    account.get(GROUP, SecurityGroupId);
    account.removeWithUsers(ruleId(SecurityGroupId, Permissions?.[0] ?? rule));
  },
};

const systems = actionsOf(FILES, {
  key: "FileSystemId",
  prefix: "0",
  fields: ["Description", "ProtocolType", "StorageType"],
  defaults: { Status: "Running", FileSystemType: "standard", EncryptType: 0, ZoneId: `${REGION}-j` },
});

const ofSystem =
  (reply) =>
  ({ FileSystemId }, account) =>
    account.get(FILES, FileSystemId) && reply;

const mountsOf = (account, FileSystemId) =>
  account.all(MOUNT).filter((one) => one.FileSystemId === FileSystemId);

export const NAS = {
  ...TAGGING,
  CreateFileSystem: systems.create,
  ModifyFileSystem: systems.modify,
  DeleteFileSystem: systems.delete,
  DescribeFileSystems: ({ FileSystemId }, account) =>
    page(
      "FileSystems",
      "FileSystem",
      (FileSystemId ? [account.get(FILES, FileSystemId)] : account.all(FILES)).map((system) => ({
        ...system,
        MountTargets: { MountTarget: mountsOf(account, system.FileSystemId) },
      })),
    ),
  GetRecycleBinAttribute: ofSystem({ RecycleBinAttribute: { Status: "Disable", ReservedDays: 0 } }),
  DescribeNfsAcl: ofSystem({ Acl: { Enabled: false } }),
  DescribeSmbAcl: ofSystem({ Acl: { Enabled: false } }),
  CreateMountTarget({ FileSystemId, VpcId, VSwitchId, NetworkType, AccessGroupName }, account) {
    account.get(FILES, FileSystemId);
    account.get(SWITCH, VSwitchId);
    const MountTargetDomain = `${newId(`${FileSystemId}-`)}.${REGION}.nas.aliyuncs.com`;
    const shown = { VpcId, VswId: VSwitchId, NetworkType, AccessGroup: AccessGroupName, Status: "Active" };
    account.add(MOUNT, `${FileSystemId}:${MountTargetDomain}`, { FileSystemId, MountTargetDomain, ...shown });
    return { MountTargetDomain };
  },
  DeleteMountTarget: ({ FileSystemId, MountTargetDomain }, account) =>
    account.remove(MOUNT, `${FileSystemId}:${MountTargetDomain}`),
  DescribeMountTargets: ({ FileSystemId, MountTargetDomain }, account) =>
    account.get(FILES, FileSystemId) &&
    page("MountTargets", "MountTarget", matching(mountsOf(account, FileSystemId), { MountTargetDomain })),
};
