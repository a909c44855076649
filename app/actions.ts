"use server";
import { forAction } from "@/app/_server/calls";
import { currentClient } from "@/app/_server/client";
import { services, toProblem } from "@/app/_server/services";
import { callByName, type Perform } from "@/lib/entry/api/calls";
import { requestPasswordReset, resetPassword } from "@/lib/identity/auth/change-password";
import { acceptInvitation, openInvitation } from "@/lib/identity/auth/invitations";
import { completeSetup } from "@/lib/identity/auth/setup";
import type { Client } from "@/lib/identity/auth/sign-ins";
import type { Services } from "@/lib/identity/core/context";
import type { ServerAction } from "@/lib/platform/errors";

// Pages hand these to their components.

export const perform: Perform = async (name, input, teamId) =>
  forAction((ctx) => callByName(ctx, name, input, teamId));

/** These need no sign-in: the code of a one-time link is their authority. */
function byLink<Input, Output>(
  call: (services: Services, input: Input, client: Client) => Promise<Output>,
): ServerAction<Input, Output> {
  return async (input) =>
    call(services(), input, await currentClient()).then(
      (data) => ({ data }),
      (error) => ({ problem: toProblem(error) }),
    );
}

export const completeSetupAction = byLink(completeSetup);
export const openInvitationAction = byLink(openInvitation);
export const acceptInvitationAction = byLink(acceptInvitation);
export const resetPasswordAction = byLink(resetPassword);

export const requestPasswordResetAction = byLink(requestPasswordReset);
