import type { ArgsOf } from "@/lib/providers/shape";
import type { shapes } from "@/lib/providers/spotinst.generated";
import { declarer, type Declare } from "./declare";

function resource<Type extends keyof typeof shapes>(type: Type): Declare<ArgsOf<(typeof shapes)[Type]>> {
  return declarer(type);
}

export const gcpGroup = resource("spotinst:gcp/elastigroup:Elastigroup");
export const awsGroup = resource("spotinst:aws/elastigroup:Elastigroup");
export const azureGroup = resource("spotinst:index/elastigroupAzureV3:ElastigroupAzureV3");
