export const ROLES = ["viewer", "member", "operator", "admin"] as const;
export type Role = (typeof ROLES)[number];

export const SSO_PROVIDERS = ["oidc", "github"] as const;

export type SsoProvider = (typeof SSO_PROVIDERS)[number];

/** A token of the team has one of these roles. */
export const SERVICE_ROLES = ["member", "operator"] as const;
