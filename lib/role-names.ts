export const ROLES = ["viewer", "operator", "admin"] as const;
export type Role = (typeof ROLES)[number];
