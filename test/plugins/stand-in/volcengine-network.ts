import { mapValues, pick } from "es-toolkit";
import { Refusal, refuseIf } from "@/lib/sandbox/refusal";
import { type Kind, newId, patch } from "./account";
import { matching, withTags } from "./requests";

// From the models in service/vpc of volcengine-go-sdk.

const VPC: Kind = { missing: ["InvalidVpc.NotFound", 404], name: "VpcName" };
export const SUBNET: Kind = { missing: ["InvalidSubnet.NotFound", 404], name: "SubnetName" };
const GROUP: Kind = { missing: ["InvalidSecurityGroup.NotFound", 404], name: "SecurityGroupName" };
const RULE: Kind = { missing: ["InvalidSecurityRule.NotFound", 404] };
const ADDRESS: Kind = { missing: ["InvalidEip.NotFound", 404], name: "Name" };
const ASSOCIATION: Kind = { missing: ["InvalidEip.InstanceMismatch", 400] };

export const page = (key, items) => ({ [key]: items, TotalCount: items.length, NextToken: "" });
export const numbers = (input, keys) => mapValues(pick(input, keys), Number);

export function common({ ProjectName = "default", Description = "", Tags }) {
  return { ProjectName, Description, Tags: withTags([], Tags) };
}

function objectOf(account, id) {
  const object = account.objects.get(id);
  if (!object) throw new Refusal("InvalidResourceId.NotFound", `The resource ${id} does not exist.`, 404);
  return object.body;
}

function retag({ ResourceIds: [id], Tags, TagKeys }, account) {
  const object = objectOf(account, id);
  object.Tags = withTags(object.Tags, Tags, TagKeys);
}

function creating(kind, key, prefix, shownOf) {
  return (input, account) => {
    if (input.VpcId) account.get(VPC, input.VpcId);
    const id = newId(prefix);
    account.add(kind, id, { [key]: id, Status: "Available", ...common(input), ...shownOf(input) });
    return { [key]: id };
  };
}

const changing = (kind, key, fields) => (input, account) =>
  void patch(account.get(kind, input[key]), {
    ...pick(input, [...fields, "Description"]),
    ...numbers(input, ["Bandwidth", "BillingType"]),
  });

const ruleId = ({ SecurityGroupId, Protocol, PortStart, PortEnd, CidrIp, Policy, Priority }) =>
  [SecurityGroupId, Protocol, PortStart, PortEnd, CidrIp, "", "ingress", Policy, Priority].join(":");

export const addressOf = (account, InstanceId) => account.all(ASSOCIATION, InstanceId)[0];

function withHolder(address, account) {
  const [held] = matching(account.all(ASSOCIATION), pick(address, ["AllocationId"]));
  return { ...address, InstanceId: "", InstanceType: "", ...held, Status: held ? "Attached" : "Available" };
}

export const NETWORK = {
  TagResources: retag,
  UntagResources: retag,
  CreateTags: retag,
  DeleteTags: retag,
  GetProject: ({ ProjectName }) => ({ ProjectName, AccountID: 2100000001 }),
  MoveProjectResource({ ResourceTrn: [trn], TargetProjectName }, account) {
    objectOf(account, trn.split("/").at(-1)).ProjectName = TargetProjectName;
  },

  CreateVpc: creating(VPC, "VpcId", "vpc-", (input) => ({
    ...pick(input, ["VpcName", "CidrBlock"]),
    AccountId: "2100000001",
    Ipv6CidrBlock: input.EnableIpv6 === "true" ? "2001:db8::/56" : "",
  })),
  ModifyVpcAttributes: changing(VPC, "VpcId", ["VpcName"]),
  DeleteVpc: ({ VpcId }, account) => account.remove(VPC, VpcId),
  DescribeVpcs: ({ VpcIds }, account) => page("Vpcs", matching(account.all(VPC), { VpcId: VpcIds })),

  CreateSubnet: creating(SUBNET, "SubnetId", "subnet-", (input) => ({
    ...pick(input, ["SubnetName", "VpcId", "ZoneId", "CidrBlock"]),
    AvailableIpAddressCount: 250,
    Ipv6CidrBlock: input.Ipv6CidrBlock ? `2001:db8:0:${Number(input.Ipv6CidrBlock).toString(16)}::/64` : "",
  })),
  ModifySubnetAttributes: changing(SUBNET, "SubnetId", ["SubnetName"]),
  DeleteSubnet: ({ SubnetId }, account) => account.remove(SUBNET, SubnetId),
  DescribeSubnets: ({ SubnetIds, VpcId, ZoneId }, account) =>
    page("Subnets", matching(account.all(SUBNET), { SubnetId: SubnetIds, VpcId, ZoneId })),

  CreateSecurityGroup: creating(GROUP, "SecurityGroupId", "sg-", (input) =>
    pick(input, ["SecurityGroupName", "VpcId"]),
  ),
  ModifySecurityGroupAttributes: changing(GROUP, "SecurityGroupId", ["SecurityGroupName"]),
  DeleteSecurityGroup: ({ SecurityGroupId }, account) => account.remove(GROUP, SecurityGroupId),
  DescribeSecurityGroups: ({ SecurityGroupIds, VpcId }, account) =>
    page("SecurityGroups", matching(account.all(GROUP), { SecurityGroupId: SecurityGroupIds, VpcId })),
  DescribeSecurityGroupAttributes: ({ SecurityGroupId, CidrIp }, account) => ({
    ...account.get(GROUP, SecurityGroupId),
    Permissions: matching(account.all(RULE, SecurityGroupId), { CidrIp }),
  }),
  AuthorizeSecurityGroupIngress(input, account) {
    account.get(GROUP, input.SecurityGroupId);
    const rule = {
      ...pick(input, ["Protocol", "CidrIp", "Policy"]),
      ...numbers(input, ["PortStart", "PortEnd", "Priority"]),
    };
    account.add(RULE, ruleId(input), { ...rule, Direction: "ingress" }, input.SecurityGroupId);
  },
  RevokeSecurityGroupIngress: (input, account) => account.remove(RULE, ruleId(input)),

  AllocateEipAddress: creating(ADDRESS, "AllocationId", "eip-", (input) => ({
    ISP: "BGP",
    EipAddress: "203.0.113.7",
    ...pick(input, ["Name", "ISP"]),
    ...numbers(input, ["Bandwidth", "BillingType"]),
  })),
  ModifyEipAddressAttributes: changing(ADDRESS, "AllocationId", ["Name"]),
  ConvertEipAddressBillingType: changing(ADDRESS, "AllocationId", []),
  ReleaseEipAddress: ({ AllocationId }, account) => account.remove(ADDRESS, AllocationId),
  DescribeEipAddresses: ({ AllocationIds }, account) =>
    page(
      "EipAddresses",
      matching(account.all(ADDRESS), { AllocationId: AllocationIds }).map((one) => withHolder(one, account)),
    ),
  DescribeEipAddressAttributes: ({ AllocationId }, account) =>
    withHolder(account.get(ADDRESS, AllocationId), account),
  AssociateEipAddress({ AllocationId, InstanceId, InstanceType }, account) {
    objectOf(account, InstanceId);
    const { Status } = withHolder(account.get(ADDRESS, AllocationId), account);
    refuseIf(Status !== "Available", "InvalidEip.InvalidStatus", "The address is in use.");
    account.add(
      ASSOCIATION,
      `${AllocationId}:${InstanceId}`,
      { AllocationId, InstanceId, InstanceType },
      InstanceId,
    );
  },
  DisassociateEipAddress: ({ AllocationId, InstanceId }, account) =>
    account.remove(ASSOCIATION, `${AllocationId}:${InstanceId}`),
};
