import * as z from "zod";
import { secret, token } from "@/lib/spec/controls";
import { fieldsOf } from "@/lib/spec/field";
import { actionsOf, type CloudProfile } from "../profile";

export const VolcengineCredentials = z.object({
  accessKeyId: token({ max: 128, rules: [[/^[\w.=-]+$/, "malformed"]], placeholder: "AKLT…" }),
  accessKeySecret: secret(),
});

const ACTIONS = actionsOf({
  ecs: `Describe* RunInstances StartInstance StopInstance ModifyInstance* RenewInstance DeleteInstance CreateTags DeleteTags`,
  vpc: `Describe* TagResources UntagResources CreateVpc ModifyVpcAttributes DeleteVpc CreateSubnet ModifySubnetAttributes
      DeleteSubnet CreateSecurityGroup ModifySecurityGroup* DeleteSecurityGroup AuthorizeSecurityGroupIngress
      RevokeSecurityGroupIngress ModifyNetworkInterfaceAttributes AllocateEipAddress ModifyEipAddressAttributes
      ConvertEipAddressBillingType ReleaseEipAddress AssociateEipAddress DisassociateEipAddress AssignIpv6Addresses`,
  billing: "ListBillDetail QueryBalanceAcct UnsubscribeInstance",
  iam: "GetProject MoveProjectResource",
  sts: "GetCallerIdentity",
  Volc_Observe: "GetMetricData",
  storage_ebs:
    "Describe* CreateTags DeleteTags CreateVolume ModifyVolume* ExtendVolume DeleteVolume AttachVolume DetachVolume",
});

export const volcengine: CloudProfile = {
  title: "Volcengine",
  currency: () => "CNY",
  package: { name: "volcengine", version: "0.0.47", pluginDownloadURL: "github://api.github.com/volcengine" },
  credentialFields: () => fieldsOf(VolcengineCredentials.shape),
  credentialAdvice: () => "set `VOLCENGINE_ACCESS_KEY` and `VOLCENGINE_SECRET_KEY`",
  defaultRegion: () => "cn-beijing",
  providerInputs: (_details, region) => ({ region }),
  requiredPolicy: { Statement: [{ Effect: "Allow", Action: ACTIONS, Resource: ["*"] }] },
  optionalPolicy: { Statement: [{ Effect: "Allow", Action: ["ecs:RebootInstance"], Resource: ["*"] }] },
  gaps: ["onDemandPrices"],
};
