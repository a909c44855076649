"use server";

import { removeAccount } from "@/lib/accounts/remove-account";
import { setSandboxFault, shockSandboxMarket } from "@/lib/accounts/sandbox-account";
import { addAccount, replaceAccountKey } from "@/lib/accounts/save-account";
import { completeSetup } from "@/lib/auth/setup";
import { collectNow } from "@/lib/collection/schedule";
import type { Context } from "@/lib/context";
import { removeBudget, saveBudget } from "@/lib/costs/budgets";
import { forgetDeployment } from "@/lib/deployments/forget-deployment";
import { issueKubeconfig } from "@/lib/deployments/kubeconfig";
import { planDeployment } from "@/lib/deployments/plan-deployment";
import { planDestroy } from "@/lib/deployments/plan-destroy";
import { planImport } from "@/lib/deployments/plan-import";
import { removeDeployment } from "@/lib/deployments/remove-deployment";
import type { Outcome } from "@/lib/errors";
import { exportDeployment } from "@/lib/export/export-deployment";
import { cancelRun } from "@/lib/runs/cancel-run";
import { confirmRun } from "@/lib/runs/confirm-run";
import { retryRun } from "@/lib/runs/retry-run";
import { addSampleFleet, removeSampleFleet } from "@/lib/sample/sample-fleet";
import { watchTypes } from "@/lib/spot/watches";
import { removeTemplate, saveTemplate } from "@/lib/templates/templates";
import { forAction, toProblem } from "./_server/calls";
import { services } from "./_server/services";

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

/** The one action that needs no sign-in: the one-time code is its authority. */
export async function completeSetupAction(raw: unknown): Promise<Outcome<null>> {
  return completeSetup(services(), raw).then(
    () => ({ data: null }),
    (error) => ({ problem: toProblem(error) }),
  );
}
