import type { ROLES } from "@/lib/db/schema";
import { AppError } from "@/lib/errors";

export type Role = (typeof ROLES)[number];

export interface Actor {
  userId: string;
  teamId: string;
  role: Role;
}

const ALLOWED = {
  read: ["viewer", "operator", "admin"],
  deploy: ["operator", "admin"],
  manageAccounts: ["admin"],
  manageBudgets: ["admin"],
} satisfies Record<string, Role[]>;

export type Permission = keyof typeof ALLOWED;

export function can(role: Role, permission: Permission): boolean {
  return ALLOWED[permission].some((allowed) => allowed === role);
}

export function authorize(actor: Actor, permission: Permission): void {
  if (!can(actor.role, permission)) throw new AppError("forbidden", { params: { permission } });
}
