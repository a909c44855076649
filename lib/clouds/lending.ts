import { AppError } from "@/lib/platform/errors";
import type { Lending, ServerIdentity } from "@/lib/platform/settings";

/** The server's own identity, lent to one team so that it can assume one role. */
export interface Loan {
  identity: ServerIdentity;
  teamId: string;
}

/** The only way to the server's identity. It throws unless whoever runs the server allows the team this role. */
export type Borrow = (role: string) => Loan;

export const NO_LENDING: Lending = { identity: undefined, roles: [] };

/** Teams go by id, since an admin can rename one. RAM ignores the case of a role's name. */
export function isLent({ identity, roles }: Lending, teamId: string, role: string): boolean {
  return (
    identity !== undefined &&
    roles.some((allowed) => allowed.teamId === teamId && allowed.role.toLowerCase() === role.toLowerCase())
  );
}

export function borrowerFor(lending: Lending, teamId = ""): Borrow {
  return (role) => {
    if (!lending.identity || !isLent(lending, teamId, role))
      throw new AppError("roleNotAllowed", { params: { role, teamId } });
    return { identity: lending.identity, teamId };
  };
}
