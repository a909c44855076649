import { listAccounts } from "@/lib/accounts/list-accounts";
import { listOptions, quoteInstanceTypes, type ListRequest, type QuotesRequest } from "@/lib/catalog/catalog";
import type { Context } from "@/lib/context";
import { assess, type AssessRequest } from "@/lib/deployments/assess";
import { getConnectHints, getDeployment } from "@/lib/deployments/get-deployment";
import { listDeployments, type DeploymentsRequest } from "@/lib/deployments/summaries";
import { getRun } from "@/lib/runs/get-run";
import { getImpact } from "@/lib/runs/impact";
import { listTemplates } from "@/lib/templates/templates";

/** What the pages read. These are not server actions, because Next runs a page's actions one at a time. */
export const QUERIES = {
  accounts: listAccounts,
  assess,
  connectHints: getConnectHints,
  deployment: getDeployment,
  deployments: listDeployments,
  impact: getImpact,
  options: listOptions,
  quotes: quoteInstanceTypes,
  run: getRun,
  templates: listTemplates,
} satisfies Record<keyof QueryInputs, (ctx: Context, raw: unknown) => Promise<unknown>>;

export interface QueryInputs {
  accounts: null;
  assess: AssessRequest;
  connectHints: string;
  deployment: string;
  deployments: DeploymentsRequest;
  impact: string;
  options: ListRequest;
  quotes: QuotesRequest;
  run: string;
  templates: null;
}

export type QueryName = keyof QueryInputs;
export type QueryOutput<Name extends QueryName> = Awaited<ReturnType<(typeof QUERIES)[Name]>>;
