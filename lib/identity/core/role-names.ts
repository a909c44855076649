export const ROLES = ["viewer", "member", "operator", "admin"] as const;
export type Role = (typeof ROLES)[number];

export const SSO_PROVIDERS = ["oidc", "github"] as const;

export type SsoProvider = (typeof SSO_PROVIDERS)[number];
