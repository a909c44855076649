import type { CloudId } from "./types";

/** By service, the actions that Slipway's own clients and the providers call for its blueprints. */
const ACTIONS: Record<CloudId, Record<string, string>> = {
  alibaba: {
    ecs: `Describe* ListTagResources TagResources UntagResources JoinResourceGroup CreateSecurityGroup DeleteSecurityGroup
      ModifySecurityGroup* AuthorizeSecurityGroup RevokeSecurityGroup`,
    vpc: `Describe* ListTagResources TagResources UnTagResources CreateVpc ModifyVpcAttribute DeleteVpc CreateVSwitch
      ModifyVSwitchAttribute DeleteVSwitch`,
    nas: `Describe* GetRecycleBinAttribute ListTagResources TagResources UntagResources CreateFileSystem ModifyFileSystem
      DeleteFileSystem CreateMountTarget ModifyMountTarget DeleteMountTarget`,
    ehpc: `List* Get* Describe* CreateCluster UpdateCluster ModifyClusterAttributes DeleteCluster CreateQueue UpdateQueue DeleteQueues DeleteNodes`,
    cs: `Describe* Get* List* CheckControlPlaneLogEnable CheckServiceRole CancelTask CreateCluster ModifyCluster* MigrateCluster Upgrade* Update* DeleteCluster* CreateClusterNodePool
      ModifyNodePoolNodeConfig InstallClusterAddons UnInstallClusterAddons AttachInstancesToNodePool RemoveNodePoolNodes
      TagResources UntagResources`,
    slb: "DescribeLoadBalancers",
    bssapi: "DescribeInstanceBill",
    // The cloud spells it so.
    bss: "DescribeAcccount",
    ram: "GetRole",
    kms: "Decrypt",
    sts: "AssumeRole",
    cms: "DescribeSystemEventAttribute DescribeMetricLast QueryMetricLast",
  },
  volcengine: {
    ecs: `Describe* RunInstances StartInstance StopInstance ModifyInstance* RenewInstance DeleteInstance CreateTags DeleteTags`,
    vpc: `Describe* TagResources UntagResources CreateVpc ModifyVpcAttributes DeleteVpc CreateSubnet ModifySubnetAttributes
      DeleteSubnet CreateSecurityGroup ModifySecurityGroup* DeleteSecurityGroup AuthorizeSecurityGroupIngress
      RevokeSecurityGroupIngress ModifyNetworkInterfaceAttributes AllocateEipAddress ModifyEipAddressAttributes
      ConvertEipAddressBillingType ReleaseEipAddress AssociateEipAddress DisassociateEipAddress AssignIpv6Addresses`,
    billing: "ListBillDetail QueryBalanceAcct UnsubscribeInstance",
    iam: "MoveProjectResource",
    Volc_Observe: "GetMetricData",
    storage_ebs:
      "Describe* CreateTags DeleteTags CreateVolume ModifyVolume* ExtendVolume DeleteVolume AttachVolume DetachVolume",
  },
  // Spot does not publish a list of its actions.
  spot: { elastigroup: "*" },
};

/** A policy for a key that Slipway uses, in the form that the cloud's console takes. */
export function leastPolicy(cloud: CloudId): string {
  const actions = Object.entries(ACTIONS[cloud]).flatMap(([service, names]) =>
    names.split(/\s+/).map((name) => `${service}:${name}`),
  );
  const policies = {
    alibaba: { Version: "1", Statement: [{ Effect: "Allow", Action: actions, Resource: "*" }] },
    volcengine: { Statement: [{ Effect: "Allow", Action: actions, Resource: ["*"] }] },
    spot: { statements: [{ effect: "ALLOW", actions, resources: ["*"] }] },
  };
  return JSON.stringify(policies[cloud], null, 2);
}
