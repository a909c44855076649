import { AppError } from "@/lib/platform/errors";
import type { KeylessSettings, ServerIdentity } from "@/lib/platform/settings";

/** The only way to the server's identity. It throws unless the server's settings allow the team this role. */
export type IdentityFor = (role: string) => { identity: ServerIdentity; teamId: string };

/** Teams are matched by id, since an admin can rename one. RAM ignores the case of a role's name. */
export function isRoleAllowed({ identity, roles }: KeylessSettings, teamId: string, role: string): boolean {
  return (
    identity !== undefined &&
    roles.some((allowed) => allowed.teamId === teamId && allowed.role.toLowerCase() === role.toLowerCase())
  );
}

export function identityForTeam(keyless: KeylessSettings, teamId = ""): IdentityFor {
  return (role) => {
    if (!keyless.identity || !isRoleAllowed(keyless, teamId, role))
      throw new AppError("roleNotAllowed", { params: { role, teamId } });
    return { identity: keyless.identity, teamId };
  };
}
