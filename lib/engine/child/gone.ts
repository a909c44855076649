import { nameOf } from "@/lib/engine/internals/names";
import type { StateResource } from "@/lib/engine/internals/state-format";

/**
 * By type, the other ways in which a provider's read says that the resource is gone. They are listed by type because
 * a read also asks for neighbours, and an instance is not gone when its volume is.
 */
const GONE: Record<string, RegExp> = {
  "volcengine:ebs/volumeAttach:VolumeAttach": /does not associate instance/,
  "volcengine:eip/associate:Associate":
    /InvalidEip\.NotFound|not associate|instance id not exist|eip address attributes \S+ not exist/,
  "volcengine:vpc/securityGroupRule:SecurityGroupRule": /InvalidSecurityGroup\.NotFound/,
};

/** Whether a failed read means that the resource is gone. A replacement shares its URN, so the id must be named too. */
export function saysGone({ urn, id }: Pick<StateResource, "urn" | "id">, error: string): boolean {
  const ownWords = GONE[nameOf(urn).type]?.test(error) ?? false;
  return error.includes(`${id} not exist`) || (ownWords && error.includes(`"${id}"`));
}
