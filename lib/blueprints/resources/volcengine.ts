import type { DeclarationOptions } from "@/lib/engine/program";
import type { ArgsOf } from "@/lib/providers/shape";
import type { shapes } from "@/lib/providers/volcengine.generated";
import { declarer, type Declare } from "./declare";

function resource<Type extends keyof typeof shapes>(
  type: Type,
  always?: DeclarationOptions,
): Declare<ArgsOf<(typeof shapes)[Type]>> {
  return declarer(type, always);
}

// Subnets cannot overlap, and a volume or address has one holder at a time.
const oldOneFirst = { deleteBeforeReplace: true };

export const vpc = resource("volcengine:vpc/vpc:Vpc");
export const subnet = resource("volcengine:vpc/subnet:Subnet", oldOneFirst);
export const securityGroup = resource("volcengine:vpc/securityGroup:SecurityGroup");
export const securityGroupRule = resource("volcengine:vpc/securityGroupRule:SecurityGroupRule");
export const address = resource("volcengine:eip/address:Address");
export const associate = resource("volcengine:eip/associate:Associate", oldOneFirst);
export const volume = resource("volcengine:ebs/volume:Volume");
export const volumeAttach = resource("volcengine:ebs/volumeAttach:VolumeAttach", oldOneFirst);
export const instance = resource("volcengine:ecs/instance:Instance", { secretInputs: ["password"] });
