import { listAccounts } from "@/lib/accounts/list-accounts";
import { checkReadiness } from "@/lib/accounts/readiness";
import { type AlertsRequest, listAlerts } from "@/lib/alerts/list-alerts";
import { type AuditRequest, listAudit } from "@/lib/audit/list-audit";
import { getProfile } from "@/lib/auth/profile";
import { listSignIns } from "@/lib/auth/sign-ins";
import { listTokens } from "@/lib/auth/tokens";
import { listOptions, type ListRequest, quoteInstanceTypes, type QuotesRequest } from "@/lib/catalog/catalog";
import { listFreshness } from "@/lib/collection/freshness";
import type { Context } from "@/lib/context";
import { listBudgets } from "@/lib/costs/budgets";
import { type CostsRequest, getCosts } from "@/lib/costs/get-costs";
import { getShowback, type ShowbackRequest } from "@/lib/costs/get-showback";
import { getOverview } from "@/lib/costs/overview";
import { assess, type AssessRequest } from "@/lib/deployments/assess";
import { getConnectHints, getDeployment } from "@/lib/deployments/get-deployment";
import { type DeploymentsRequest, listDeployments } from "@/lib/deployments/summaries";
import { getDrift } from "@/lib/drift/drift";
import { listChannels, listDeliveries } from "@/lib/notifications/channels";
import { countUnread, type InboxRequest, listInbox } from "@/lib/notifications/inbox";
import { type EventRange, readEvents } from "@/lib/runs/events";
import { getRun } from "@/lib/runs/get-run";
import { getImpact } from "@/lib/runs/impact";
import { listSnapshots } from "@/lib/snapshots/snapshots";
import { type AdviceRequest, getAdvice } from "@/lib/spot/get-advice";
import { type FleetRequest, getFleet } from "@/lib/spot/get-fleet";
import { getMarket, type MarketRequest } from "@/lib/spot/get-market";
import { listGroupMappings } from "@/lib/teams/groups";
import { listInvitations } from "@/lib/teams/invitations";
import { listMembers } from "@/lib/teams/members";
import { listTemplates } from "@/lib/templates/templates";

/** What the pages read. These are not server actions, because Next runs a page's actions one at a time. */
export const QUERIES = {
  accounts: listAccounts,
  readiness: checkReadiness,
  assess,
  connectHints: getConnectHints,
  deployment: getDeployment,
  deployments: listDeployments,
  impact: getImpact,
  options: listOptions,
  quotes: quoteInstanceTypes,
  run: getRun,
  templates: listTemplates,
  overview: getOverview,
  freshness: listFreshness,
  alerts: listAlerts,
  budgets: listBudgets,
  costs: getCosts,
  showback: getShowback,
  fleet: getFleet,
  market: getMarket,
  advice: getAdvice,
  events: readEvents,
  drift: getDrift,
  snapshots: listSnapshots,
  members: listMembers,
  invitations: listInvitations,
  groups: listGroupMappings,
  audit: listAudit,
  channels: listChannels,
  deliveries: listDeliveries,
  inbox: listInbox,
  unread: countUnread,
  profile: getProfile,
  tokens: listTokens,
  signIns: listSignIns,
} satisfies Record<keyof QueryInputs, (ctx: Context, raw: unknown) => Promise<unknown>>;

export interface QueryInputs {
  accounts: null;
  readiness: { accountId: string; region?: string };
  assess: AssessRequest;
  connectHints: string;
  deployment: string;
  deployments: DeploymentsRequest;
  impact: string;
  options: ListRequest;
  quotes: QuotesRequest;
  run: string;
  templates: null;
  overview: null;
  freshness: null;
  alerts: AlertsRequest;
  budgets: null;
  costs: CostsRequest;
  showback: ShowbackRequest;
  fleet: FleetRequest;
  market: MarketRequest;
  advice: AdviceRequest;
  events: EventRange;
  drift: string;
  snapshots: string;
  members: null;
  invitations: null;
  groups: null;
  audit: AuditRequest;
  channels: null;
  deliveries: null;
  inbox: InboxRequest;
  unread: null;
  profile: null;
  tokens: null;
  signIns: null;
}

export type QueryName = keyof QueryInputs;
export type QueryOutput<Name extends QueryName> = Awaited<ReturnType<(typeof QUERIES)[Name]>>;
