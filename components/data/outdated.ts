import type { OperationName } from "@/lib/entry/api/calls";
import { isKeyOf } from "@/lib/platform/json";

/** The reads that ask a cloud, sum a report or stand on many pages, each with the few actions that change its answer. */
const CHANGED_ONLY_BY = {
  assess: ["setPrice"],
  assessJob: ["authorizeSsh", "trustHostKey"],
  checkReadiness: ["replaceAccountKey", "setSandboxFault"],
  countUnread: ["markRead"],
  getAdvice: [],
  getConnectHints: [
    "addClusterUser",
    "addMemberUsers",
    "linkClusterUser",
    "removeClusterUser",
    "transferDeployment",
  ],
  getCosts: ["assignSpend", "removeSampleFleet"],
  getImpact: [],
  getJobForm: [],
  getSurgePrice: [],
  listMembers: ["changeRole", "removeMember", "removeGroupMapping", "saveGroupMapping"],
  listOfferedSoftware: [],
  listOptions: [],
  readTextFile: [],
  quoteInstanceTypes: ["setPrice"],
  requestRefresh: [],
} satisfies Partial<Record<OperationName, OperationName[]>>;

/** Says whether an action can change what a read gives. Any read that is not listed above counts as changed. */
export function outdates(action: OperationName, read: string): boolean {
  return !isKeyOf(CHANGED_ONLY_BY, read) || CHANGED_ONLY_BY[read].some((one) => one === action);
}
