// This lists every operation that a page or a script can call. The pages' route, REST and OpenAPI all read it.
export { listAudit, listAuditPeople } from "@/lib/entry/administration/list-audit";
export { removeAccount } from "@/lib/entry/administration/remove-account";
export { getHoldings, removeMember } from "@/lib/entry/administration/remove-member";
export { addSampleFleet, removeSampleFleet } from "@/lib/entry/sample/sample-fleet";
export { listOptions, quoteInstanceTypes } from "@/lib/identity/accounts/catalog";
export { listAccounts } from "@/lib/identity/accounts/list-accounts";
export { checkReadiness } from "@/lib/identity/accounts/readiness";
export { simulateDrift, setSandboxFault } from "@/lib/identity/accounts/sandbox-account";
export { addAccount, replaceAccountKey } from "@/lib/identity/accounts/save-account";
export { changePassword, issuePasswordReset } from "@/lib/identity/auth/change-password";
export { invite, listInvitations, revokeInvitation } from "@/lib/identity/auth/invitations";
export { getProfile, updateProfile } from "@/lib/identity/auth/profile";
export { endOwnSignIn, listSignIns } from "@/lib/identity/auth/sign-ins";
export { createTeamToken, listTeamTokens, revokeTeamToken } from "@/lib/identity/auth/team-tokens";
export { createToken, listTokens, revokeToken } from "@/lib/identity/auth/tokens";
export {
  addChannel,
  listChannels,
  listDeliveries,
  redeliver,
  removeChannel,
  testChannel,
} from "@/lib/identity/notifications/channels";
export { countUnread, listInbox, markRead } from "@/lib/identity/notifications/inbox";
export { listGroupMappings, removeGroupMapping, saveGroupMapping } from "@/lib/identity/teams/groups";
export { changeRole, listMembers } from "@/lib/identity/teams/members";
export { addTeam, renameTeam } from "@/lib/identity/teams/teams";
export { acknowledgeAlert, silenceAlert, unsilenceAlert } from "@/lib/monitoring/alerts/handle-alert";
export { listAlerts } from "@/lib/monitoring/alerts/list-alerts";
export { listBudgets, removeBudget, saveBudget } from "@/lib/monitoring/budgets/budgets";
export { listOwnBudgets } from "@/lib/monitoring/budgets/own-budgets";
export { listFreshness } from "@/lib/monitoring/collection/freshness";
export { collectNow } from "@/lib/monitoring/collection/schedule";
export { assignSpend, listAssignments } from "@/lib/monitoring/cost-centres/assignments";
export { listCostCentres, saveCostCentre } from "@/lib/monitoring/cost-centres/cost-centres";
export { getDeploymentSpend } from "@/lib/monitoring/costs/deployment-spend";
export { getCosts } from "@/lib/monitoring/costs/get-costs";
export { getShowback } from "@/lib/monitoring/costs/get-showback";
export { getOverview } from "@/lib/monitoring/costs/overview";
export { importDiscoveries, listDiscoveries, startScan } from "@/lib/monitoring/discovery/discoveries";
export {
  listExchangeRates,
  removeExchangeRate,
  saveExchangeRate,
} from "@/lib/monitoring/prices/exchange-rates";
export {
  clearPriceSheet,
  listPrices,
  replacePriceSheet,
  setPrice,
} from "@/lib/monitoring/prices/price-sheet";
export { getAdvice, planAdvice } from "@/lib/monitoring/spot/get-advice";
export { getFleet } from "@/lib/monitoring/spot/get-fleet";
export { getMarket } from "@/lib/monitoring/spot/get-market";
export { shockSandboxMarket } from "@/lib/monitoring/spot/market-shock";
export { watchTypes } from "@/lib/monitoring/spot/watches";
export { reviewRun } from "@/lib/provisioning/approvals/review-run";
export { assess } from "@/lib/provisioning/deployments/assess";
export { editDeployment } from "@/lib/provisioning/deployments/edit-deployment";
export { forgetDeployment } from "@/lib/provisioning/deployments/forget-deployment";
export { getConnectHints, getDeployment } from "@/lib/provisioning/deployments/get-deployment";
export { issueKubeconfig } from "@/lib/provisioning/deployments/kubeconfig";
export { listDeploymentFacets, listDeployments } from "@/lib/provisioning/deployments/list-deployments";
export { shareDeployment, transferDeployment } from "@/lib/provisioning/deployments/ownership";
export { planDeployment } from "@/lib/provisioning/deployments/plan-deployment";
export { planDestroy } from "@/lib/provisioning/deployments/plan-destroy";
export { planFromPreset } from "@/lib/provisioning/deployments/plan-from-preset";
export { planImport } from "@/lib/provisioning/deployments/plan-import";
export { removeDeployment } from "@/lib/provisioning/deployments/remove-deployment";
export { listRevisions } from "@/lib/provisioning/deployments/revision-history";
export { planRollBack } from "@/lib/provisioning/deployments/roll-back";
export { getDrift, requestDriftCheck, settleDrift } from "@/lib/provisioning/drift/drift";
export { exportDeployment } from "@/lib/provisioning/export/export-deployment";
export { exemptDeployment, getPolicy, savePolicy } from "@/lib/provisioning/guardrails/team-policy";
export { changeDeployments } from "@/lib/provisioning/lifecycle/change-many";
export { resumeTimers } from "@/lib/provisioning/lifecycle/held-timers";
export {
  extendExpiry,
  setExpiry,
  setProtection,
  setTimersEndJobs,
} from "@/lib/provisioning/lifecycle/lifetime";
export { saveSchedule } from "@/lib/provisioning/lifecycle/schedule";
export { cancelRun } from "@/lib/provisioning/runs/cancel-run";
export { confirmRun } from "@/lib/provisioning/runs/confirm-run";
export { listEvents } from "@/lib/provisioning/runs/events";
export { getRun, listRuns } from "@/lib/provisioning/runs/get-run";
export { getImpact } from "@/lib/provisioning/runs/impact";
export { recoverDeployment } from "@/lib/provisioning/runs/recover-deployment";
export { retryRun } from "@/lib/provisioning/runs/retry-run";
export { downloadSnapshot, listSnapshots, restoreSnapshot } from "@/lib/provisioning/snapshots/snapshots";
export { getSpeculativePlan } from "@/lib/provisioning/speculation/speculative-plans";
export { listTemplates, removeTemplate, saveTemplate } from "@/lib/provisioning/templates/templates";
export { requestRefresh } from "@/lib/workloads/collection/collect-workload";
export {
  checkDownload,
  checkUpload,
  listFiles,
  makeFolder,
  readTextFile,
  removeFile,
  renameFile,
  saveTextFile,
} from "@/lib/workloads/files/file-actions";
export { cancelJob, getJobForm, watchJob } from "@/lib/workloads/jobs/job-actions";
export { getJobOutput } from "@/lib/workloads/jobs/job-output";
export { listJobs, listOwnJobs, listTasks } from "@/lib/workloads/jobs/list-jobs";
export { assessJob, submitJob } from "@/lib/workloads/jobs/submit-job";
export { getQueueHistory, getWorkload } from "@/lib/workloads/nodes/get-workload";
export { getFollowing, startFollowing, stopFollowing } from "@/lib/workloads/nodes/following";
export { listNodes } from "@/lib/workloads/nodes/list-nodes";
export {
  addNodes,
  cordonNode,
  detachNode,
  drainNode,
  powerNode,
  removeNode,
  rollNodes,
  upgradeCluster,
} from "@/lib/workloads/nodes/node-actions";
export { reviewAction } from "@/lib/workloads/nodes/review-request";
export { getSurgePrice } from "@/lib/workloads/nodes/roll";
export { setTaskState } from "@/lib/workloads/nodes/set-task-state";
export { listSavings, planSaving, setSavingDismissed } from "@/lib/workloads/savings/savings";
export { listTakenSavings } from "@/lib/workloads/savings/taken-savings";
export {
  installSoftware,
  listOfferedSoftware,
  listSoftware,
  uninstallSoftware,
} from "@/lib/workloads/software/software";
export { addPublicKey, listPublicKeys, removePublicKey } from "@/lib/workloads/ssh/public-keys";
export { authorizeSsh, getSshAccess, trustHostKey } from "@/lib/workloads/ssh/ssh-access";
export { openTerminal } from "@/lib/workloads/terminal/tickets";
export { getUsage } from "@/lib/workloads/usage/get-usage";
export {
  addClusterUser,
  linkClusterUser,
  listClusterUsers,
  removeClusterUser,
} from "@/lib/workloads/users/cluster-users";
export { addMemberUsers, listSuggestedUsers } from "@/lib/workloads/users/member-users";
export { getNewMemberRule, setNewMemberRule } from "@/lib/workloads/users/new-members";
export { describeBlueprints } from "./blueprints";
export { planFromFile, speculateFromFile } from "./plan-from-file";
export { readSpecs } from "./spec-files";
