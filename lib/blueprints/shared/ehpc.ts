import type { JsonObject } from "@/lib/platform/json";

/** These are ids of the checks in lib/clouds/alibaba/readiness.ts. */
export const EHPC_NEEDS = [
  "permission:ehpc",
  "service:nas",
  "role:AliyunServiceRoleForEHPC",
  "role:AliyunECSInstanceForEHPCRole",
];

/** The values for a cluster in another deployment's VPC, with that one's file system if it has one. */
export function inNetworkOf({ vpcId, fileSystemId, mountTargetDomain }: JsonObject): JsonObject {
  return {
    vpcSource: "existing",
    vpcId,
    vswitchSource: "new",
    securityGroupSource: "new",
    ...(fileSystemId
      ? { volumeSource: "existing", volumeId: fileSystemId, volumeMountpoint: mountTargetDomain }
      : {}),
  };
}
