import { AppError } from "@/lib/platform/errors";
import { type Role, ROLES } from "./role-names";

/** A token can have these scopes. None covers a person's own password, tokens or sign-ins. */
export const SCOPES = ["read", "deploy", "approve", "manageAccounts", "manageBudgets", "manageTeam"] as const;
export type Scope = (typeof SCOPES)[number];
/** `operate` covers other people's deployments. For a token, the scope `deploy` includes it. */
export type Permission = Scope | "operate" | "self";

export interface Actor {
  userId: string;
  teamId: string;
  role: Role;
  /** The request came from this IP address. */
  address?: string;
  signInId?: string;
  /** Slipway acts by itself, on what this person set up. */
  system?: boolean;
  token?: { id: string; name: string; scopes: Scope[] };
}

const MIN_ROLE: Record<Permission, Role> = {
  read: "viewer",
  self: "viewer",
  deploy: "member",
  operate: "operator",
  approve: "operator",
  manageAccounts: "admin",
  manageBudgets: "admin",
  manageTeam: "admin",
};

export function isAtLeast(role: Role, required: Role): boolean {
  return ROLES.indexOf(role) >= ROLES.indexOf(required);
}

export function can(role: Role, permission: Permission): boolean {
  return isAtLeast(role, MIN_ROLE[permission]);
}

export function authorize({ role, token }: Actor, permission: Permission): void {
  if (!can(role, permission)) throw new AppError("forbidden", { params: { permission } });
  const needed = permission === "operate" ? "deploy" : permission;
  if (token && !token.scopes.some((scope) => scope === needed))
    throw new AppError("outOfScope", { params: { permission: needed } });
}

/** Says whether the actor may override the rules that bind operators, such as a template's locks. */
export function canOverrideRules({ role, token }: Actor): boolean {
  return can(role, "manageTeam") && (token?.scopes.includes("manageTeam") ?? true);
}
