// The ids of the readiness checks in lib/clouds/alibaba/readiness.ts that each service depends on.

export const EHPC_NEEDS = [
  "permission:ehpc",
  "service:nas",
  "role:AliyunServiceRoleForEHPC",
  "role:AliyunECSInstanceForEHPCRole",
];

export const ACK_NEEDS = ["permission:cs", "role:ack"];
