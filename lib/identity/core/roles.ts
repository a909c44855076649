import { AppError } from "@/lib/platform/errors";
import { type Role, ROLES } from "./role-names";

/** A token can have these scopes. None covers a person's own password, tokens or sign-ins. */
export const SCOPES = [
  "read",
  "plan",
  "deploy",
  "approve",
  "manageAccounts",
  "manageBudgets",
  "manageTeam",
] as const;
export type Scope = (typeof SCOPES)[number];
/** A token that is the team's, or is limited to some accounts, has no other scopes than these. */
export const PIPELINE_SCOPES: readonly Scope[] = ["read", "plan", "deploy"];
/** `operate` covers other people's deployments. */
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
  /** A token with `accountIds` reaches only those cloud accounts. */
  token?: { id: string; name: string; scopes: Scope[]; accountIds?: string[] };
}

const MIN_ROLE: Record<Permission, Role> = {
  read: "viewer",
  self: "viewer",
  plan: "member",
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
  if (token && !token.scopes.some((scope) => scope === needed || (scope === "deploy" && needed === "plan")))
    throw new AppError("outOfScope", { params: { permission: needed } });
}

/** Says whether the actor may override the rules that bind operators, such as a template's locks. */
export function canOverrideRules({ role, token }: Actor): boolean {
  return can(role, "manageTeam") && (token?.scopes.includes("manageTeam") ?? true);
}
