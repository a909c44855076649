"use server";

import { removeAccount } from "@/lib/accounts/remove-account";
import { meddleInSandbox, setSandboxFault, shockSandboxMarket } from "@/lib/accounts/sandbox-account";
import { addAccount, replaceAccountKey } from "@/lib/accounts/save-account";
import { reviewRun } from "@/lib/approvals/review-run";
import { changePassword, issuePasswordReset, resetPassword } from "@/lib/auth/change-password";
import { updateProfile } from "@/lib/auth/profile";
import { completeSetup } from "@/lib/auth/setup";
import { type Client, endOwnSignIn } from "@/lib/auth/sign-ins";
import { createToken, revokeToken } from "@/lib/auth/tokens";
import { collectNow } from "@/lib/collection/schedule";
import type { Context, Services } from "@/lib/context";
import { removeBudget, saveBudget } from "@/lib/costs/budgets";
import { forgetDeployment } from "@/lib/deployments/forget-deployment";
import { issueKubeconfig } from "@/lib/deployments/kubeconfig";
import { planDeployment } from "@/lib/deployments/plan-deployment";
import { planDestroy } from "@/lib/deployments/plan-destroy";
import { planImport } from "@/lib/deployments/plan-import";
import { removeDeployment } from "@/lib/deployments/remove-deployment";
import { planRollBack } from "@/lib/deployments/roll-back";
import { requestDriftCheck, settleDrift } from "@/lib/drift/drift";
import type { Outcome } from "@/lib/errors";
import { exportDeployment } from "@/lib/export/export-deployment";
import { savePolicy } from "@/lib/guardrails/store";
import { extendExpiry, setExpiry, setProtection } from "@/lib/lifecycle/expiry";
import { saveSchedule } from "@/lib/lifecycle/schedule";
import { addChannel, redeliver, removeChannel, testChannel } from "@/lib/notifications/channels";
import { markRead } from "@/lib/notifications/inbox";
import { cancelRun } from "@/lib/runs/cancel-run";
import { confirmRun } from "@/lib/runs/confirm-run";
import { recoverDeployment } from "@/lib/runs/recover-deployment";
import { retryRun } from "@/lib/runs/retry-run";
import { addSampleFleet, removeSampleFleet } from "@/lib/sample/sample-fleet";
import { downloadSnapshot, restoreSnapshot } from "@/lib/snapshots/snapshots";
import { watchTypes } from "@/lib/spot/watches";
import { removeGroupMapping, saveGroupMapping } from "@/lib/teams/groups";
import { acceptInvitation, invite, openInvitation, revokeInvitation } from "@/lib/teams/invitations";
import { changeRole, removeMember } from "@/lib/teams/members";
import { addTeam, renameTeam } from "@/lib/teams/teams";
import { removeTemplate, saveTemplate } from "@/lib/templates/templates";
import { forAction } from "./_server/calls";
import { currentClient } from "./_server/client";
import { services, toProblem } from "./_server/services";

function action<T>(
  operation: (ctx: Context, raw: unknown) => Promise<T>,
): (raw: unknown) => Promise<Outcome<T>> {
  return async (raw) => forAction((ctx) => operation(ctx, raw));
}

export const addAccountAction = action(addAccount);
export const replaceAccountKeyAction = action(replaceAccountKey);
export const removeAccountAction = action(removeAccount);
export const setSandboxFaultAction = action(setSandboxFault);
export const shockSandboxMarketAction = action(shockSandboxMarket);
export const addSampleFleetAction = action(addSampleFleet);
export const removeSampleFleetAction = action(removeSampleFleet);
export const collectNowAction = action(collectNow);
export const watchTypesAction = action(watchTypes);
export const saveBudgetAction = action(saveBudget);
export const removeBudgetAction = action(removeBudget);
export const planDeploymentAction = action(planDeployment);
export const planDestroyAction = action(planDestroy);
export const removeDeploymentAction = action(removeDeployment);
export const planImportAction = action(planImport);
export const forgetDeploymentAction = action(forgetDeployment);
export const exportDeploymentAction = action(exportDeployment);
export const issueKubeconfigAction = action(issueKubeconfig);
export const saveTemplateAction = action(saveTemplate);
export const removeTemplateAction = action(removeTemplate);
export const confirmRunAction = action(confirmRun);
export const cancelRunAction = action(cancelRun);
export const retryRunAction = action(retryRun);

export const recoverAction = action(recoverDeployment);
export const planRollBackAction = action(planRollBack);
export const checkDriftAction = action(requestDriftCheck);
export const settleDriftAction = action(settleDrift);
export const setExpiryAction = action(setExpiry);
export const extendExpiryAction = action(extendExpiry);
export const setProtectionAction = action(setProtection);
export const saveScheduleAction = action(saveSchedule);
export const downloadSnapshotAction = action(downloadSnapshot);
export const restoreSnapshotAction = action(restoreSnapshot);
export const meddleInSandboxAction = action(meddleInSandbox);
export const reviewRunAction = action(reviewRun);

export const addTeamAction = action(addTeam);
export const renameTeamAction = action(renameTeam);
export const inviteAction = action(invite);
export const revokeInvitationAction = action(revokeInvitation);
export const changeRoleAction = action(changeRole);
export const removeMemberAction = action(removeMember);
export const issuePasswordResetAction = action(issuePasswordReset);
export const saveGroupMappingAction = action(saveGroupMapping);
export const removeGroupMappingAction = action(removeGroupMapping);
export const savePolicyAction = action(savePolicy);
export const addChannelAction = action(addChannel);
export const removeChannelAction = action(removeChannel);
export const testChannelAction = action(testChannel);
export const redeliverAction = action(redeliver);

export const markReadAction = action(markRead);
export const updateProfileAction = action(updateProfile);
export const changePasswordAction = action(changePassword);
export const endSignInAction = action(endOwnSignIn);
export const createTokenAction = action(createToken);
export const revokeTokenAction = action(revokeToken);

/** These need no sign-in: the code of a one-time link is their authority. */
function byLink<T>(
  operation: (services: Services, raw: unknown, client: Client) => Promise<T>,
): (raw: unknown) => Promise<Outcome<T>> {
  return async (raw) =>
    operation(services(), raw, await currentClient()).then(
      (data) => ({ data }),
      (error) => ({ problem: toProblem(error) }),
    );
}

export const completeSetupAction = byLink(completeSetup);
export const openInvitationAction = byLink(openInvitation);
export const acceptInvitationAction = byLink(acceptInvitation);
export const resetPasswordAction = byLink(resetPassword);
