import * as z from "zod";
import { choice, secret, token } from "@/lib/spec/controls";
import { fieldsOf } from "@/lib/spec/field";
import { actionsOf, type CloudProfile } from "../profile";

export const AlibabaCredentials = z.object({
  site: choice(["china", "international"], { initial: "china", cards: true, change: "replace" }),
  accessKeyId: token({ max: 128, rules: [[/^[\w.-]+$/, "malformed"]], placeholder: "LTAI…" }),
  accessKeySecret: secret(),
  roleArn: token({
    rules: [[/^acs:ram::\d+:role\/[\w.@-]+$/i, "roleArn"]],
    placeholder: "acs:ram::123456789012:role/slipway",
    change: "replace",
  }).optional(),
});

const ACTIONS = actionsOf({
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
});

const OPTIONAL_ACTIONS = actionsOf({
  ehpc: "CreateJob SubmitJob CreateJobFile StopJobs CreateNodes AddNodes CreateUsers AddUsers DeleteUsers",
  cs: "RevokeK8sClusterKubeConfig",
});

export const alibaba: CloudProfile = {
  title: "Alibaba Cloud",
  currency: ({ site }) => (site === "international" ? "USD" : "CNY"),
  package: { name: "alicloud", version: "3.108.0", sdk: "@pulumi/alicloud" },
  credentialFields: fieldsOf(AlibabaCredentials.shape),
  credentialVariables: ["ALIBABA_CLOUD_ACCESS_KEY_ID", "ALIBABA_CLOUD_ACCESS_KEY_SECRET"],
  defaultRegion: ({ site }) => (site === "international" ? "ap-southeast-1" : "cn-hangzhou"),
  providerInputs: ({ site, roleArn }, region) => ({
    region,
    accountType: site === "international" ? "International" : "Domestic",
    // The provider refuses a region that is newer than its own list.
    skipRegionValidation: true,
    // The provider ignores ALIBABA_CLOUD_ROLE_ARN without this block. With it, it renews the role's
    // token by itself, which a 90-minute create needs.
    assumeRole: roleArn ? { roleArn, sessionName: "slipway" } : undefined,
  }),
  leastPolicy: { Version: "1", Statement: [{ Effect: "Allow", Action: ACTIONS, Resource: "*" }] },
  optionalPolicy: { Version: "1", Statement: [{ Effect: "Allow", Action: OPTIONAL_ACTIONS, Resource: "*" }] },
  gaps: [],
};
