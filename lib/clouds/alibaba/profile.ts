import { pick } from "es-toolkit";
import * as z from "zod";
import { ROLE_ARN } from "@/lib/platform/input";
import type { JsonObject } from "@/lib/platform/json";
import { choice, secret, token } from "@/lib/spec/controls";
import { fieldsOf, has, replace, when } from "@/lib/spec/field";
import { actionsOf, type CloudProfile } from "../profile";

const site = choice(["china", "international"], { initial: "china", cards: true, ...replace });
const identity = choice(["accessKey", "server"], { initial: "accessKey", cards: true, ...replace });
const roleArn = token({
  rules: [[ROLE_ARN, "roleArn"]],
  placeholder: "acs:ram::123456789012:role/slipway",
  ...replace,
});
const externalId = token({ min: 2, max: 1224, rules: [[/^[\w+=,.@:/-]+$/, "malformed"]], ...replace });

const WithKey = z.object({
  site,
  identity,
  accessKeyId: token({ max: 128, rules: [[/^[\w.-]+$/, "malformed"]], placeholder: "LTAI…" }),
  accessKeySecret: secret(),
  roleArn: roleArn.optional(),
  externalId: when(has("roleArn"), externalId.optional()),
});

/** The role is required, so that no team acts as the server itself. */
const Keyless = z.object({ site, identity, roleArn, externalId: externalId.optional() });

export const AlibabaCredentials = z.union([
  Keyless.extend({ identity: z.literal("server") }),
  WithKey.extend({ identity: z.literal("accessKey").default("accessKey") }),
]);

const [KEY_FIELDS, KEYLESS_FIELDS] = [fieldsOf(WithKey.shape), fieldsOf(Keyless.shape)];

function isKeyless(details: JsonObject): boolean {
  return details.identity === "server";
}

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
  // The three c's are Alibaba Cloud's own spelling.
  bss: "DescribeAcccount",
  ram: "GetRole",
  kms: "Decrypt",
  sts: "AssumeRole",
  cms: "DescribeSystemEventAttribute DescribeMetricLast QueryMetricLast",
});

const OPTIONAL_ACTIONS = actionsOf({
  ehpc: `CreateJob SubmitJob CreateJobFile StopJobs CreateNodes AddNodes CreateUsers AddUsers DeleteUsers UpdateUser
      ModifyUserPasswords InstallSoftware InstallSoftwares UninstallSoftware UninstallSoftwares`,
  cs: "RevokeK8sClusterKubeConfig RunClusterCheck",
});

/** Whoever may give a role to a node can act as that role, so this covers only the roles meant for nodes. */
const PASS_NODE_ROLES = {
  Effect: "Allow",
  Action: ["ram:PassRole"],
  Resource: ["acs:ram:*:*:role/aliyunecsinstanceforehpcrole", "acs:ram:*:*:role/slipway-node-*"],
};

export const alibaba: CloudProfile = {
  title: "Alibaba Cloud",
  currency: ({ site }) => (site === "international" ? "USD" : "CNY"),
  package: { name: "alicloud", version: "3.108.0", sdk: "@pulumi/alicloud" },
  credentialFields: (details) => (isKeyless(details) ? KEYLESS_FIELDS : KEY_FIELDS),
  keylessRole: (details) => (isKeyless(details) ? String(details.roleArn) : undefined),
  credentialAdvice: (details) =>
    isKeyless(details)
      ? `set \`ALIBABA_CLOUD_PROFILE\` to a profile of the Alibaba Cloud CLI that assumes \`${details.roleArn}\`${details.externalId ? " with its external id" : ""}`
      : "set `ALIBABA_CLOUD_ACCESS_KEY_ID` and `ALIBABA_CLOUD_ACCESS_KEY_SECRET`",
  defaultRegion: ({ site }) => (site === "international" ? "ap-southeast-1" : "cn-hangzhou"),
  providerInputs: (details, region) => ({
    region,
    accountType: details.site === "international" ? "International" : "Domestic",
    // The provider refuses a region that is newer than its own list.
    skipRegionValidation: true,
    // With `assumeRole`, the provider renews the role's key from the stored key. A keyless account has none,
    // so `openRoleProfile` hands the provider the role's key instead.
    assumeRole:
      details.roleArn && !isKeyless(details)
        ? { ...pick(details, ["roleArn", "externalId"]), sessionName: "slipway" }
        : undefined,
  }),
  requiredPolicy: { Version: "1", Statement: [{ Effect: "Allow", Action: ACTIONS, Resource: "*" }] },
  optionalPolicy: {
    Version: "1",
    Statement: [{ Effect: "Allow", Action: OPTIONAL_ACTIONS, Resource: "*" }, PASS_NODE_ROLES],
  },
  gaps: [],
};
