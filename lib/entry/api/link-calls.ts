import { requestPasswordReset, resetPassword } from "@/lib/identity/auth/change-password";
import { acceptInvitation, openInvitation } from "@/lib/identity/auth/invitations";
import { completeSetup } from "@/lib/identity/auth/setup";

/** These calls need no sign-in: they mail a one-time link, or take its code as their authority. */
export const LINK_CALLS = {
  completeSetup,
  openInvitation,
  acceptInvitation,
  resetPassword,
  requestPasswordReset,
};

export type LinkCallName = keyof typeof LINK_CALLS;
export type LinkCallOutput<Name extends LinkCallName> = Awaited<ReturnType<(typeof LINK_CALLS)[Name]>>;
