import { listAccounts } from "@/lib/accounts/list-accounts";
import { ReadinessRequest } from "@/lib/accounts/readiness";
import { removeAccount } from "@/lib/accounts/remove-account";
import {
  FaultRequest,
  meddleInSandbox,
  setSandboxFault,
  ShockRequest,
  shockSandboxMarket,
} from "@/lib/accounts/sandbox-account";
import { addAccount, AddRequest, KeyRequest, replaceAccountKey } from "@/lib/accounts/save-account";
import { AlertsRequest, listAlerts } from "@/lib/alerts/list-alerts";
import { listOptions, ListRequest, quoteInstanceTypes, QuotesRequest } from "@/lib/catalog/catalog";
import { listFreshness } from "@/lib/collection/freshness";
import { collectNow } from "@/lib/collection/schedule";
import { BudgetRequest, listBudgets, removeBudget, saveBudget } from "@/lib/costs/budgets";
import { CostsRequest, getCosts } from "@/lib/costs/get-costs";
import { getShowback, ShowbackRequest } from "@/lib/costs/get-showback";
import { getOverview } from "@/lib/costs/overview";
import { parseInput } from "@/lib/input";
import { CursorRequest, PageLimit } from "@/lib/paging";
import { addSampleFleet, removeSampleFleet } from "@/lib/sample/sample-fleet";
import { AdviceRequest, getAdvice } from "@/lib/spot/get-advice";
import { FleetRequest, getFleet } from "@/lib/spot/get-fleet";
import { getMarket, MarketRequest } from "@/lib/spot/get-market";
import { WatchRequest, watchTypes } from "@/lib/spot/watches";
import { byId, listed, type Operation } from "./operation";
import { describeReadiness, ReadinessResource } from "./readiness";
import { AccountResource, Item, pageSchema } from "./resources";

const AlertsPage = AlertsRequest.omit({ page: true }).extend({ limit: PageLimit });

export const CLOUD_OPERATIONS: Record<string, Operation> = {
  "GET /accounts": listed("List cloud accounts", listAccounts, AccountResource),
  "POST /accounts": { summary: "Add a cloud account", input: AddRequest, call: addAccount },
  "PUT /accounts/{accountId}/key": {
    summary: "Replace an account's key",
    input: KeyRequest,
    call: replaceAccountKey,
  },
  "DELETE /accounts/{accountId}": byId("Remove a cloud account", removeAccount),
  "GET /accounts/{accountId}/readiness": {
    ...listed("Check what the cloud needs of an account before a run", describeReadiness, ReadinessResource),
    input: ReadinessRequest.extend(CursorRequest.shape),
  },
  "GET /accounts/{accountId}/catalog/{list}": {
    summary: "List what an account offers, such as regions, zones or keyPairs",
    input: ListRequest,
    call: listOptions,
  },
  "POST /accounts/{accountId}/quotes": {
    summary: "Quote instance types",
    input: QuotesRequest,
    call: quoteInstanceTypes,
  },
  "POST /accounts/{accountId}/watches": {
    summary: "Start or stop watching spot markets",
    input: WatchRequest,
    call: watchTypes,
  },
  "PUT /accounts/{accountId}/fault": {
    summary: "Set the Sandbox's next fault",
    input: FaultRequest,
    call: setSandboxFault,
  },
  "POST /accounts/{accountId}/shocks": {
    summary: "Move a Sandbox spot market",
    input: ShockRequest,
    call: shockSandboxMarket,
  },
  "POST /accounts/{accountId}/meddle": byId(
    "Change Sandbox resources behind Slipway's back",
    meddleInSandbox,
  ),
  "POST /sample": { summary: "Add the sample fleet", call: addSampleFleet },
  "DELETE /sample": { summary: "Remove the sample fleet", call: removeSampleFleet },
  "GET /collections": { summary: "Say how old the collected data is", call: listFreshness },
  "POST /collections": { summary: "Collect now", call: collectNow },
  "GET /overview": { summary: "Get burn rate, month to date and forecast", call: getOverview },
  "GET /costs": { summary: "Get daily spend", input: CostsRequest, call: getCosts },
  "GET /showback": { summary: "Get a month's showback", input: ShowbackRequest, call: getShowback },
  "GET /deployments/{deploymentId}/fleet": {
    summary: "Get a deployment's nodes and their timeline",
    input: FleetRequest,
    call: getFleet,
  },
  "GET /market": { summary: "Get spot prices and stock", input: MarketRequest, call: getMarket },
  "GET /advice": { summary: "Ask the spot advisor", input: AdviceRequest, call: getAdvice },
  "GET /alerts": {
    summary: "List alerts",
    input: AlertsPage,
    output: pageSchema(Item),
    async call(ctx, input) {
      const request = parseInput(AlertsPage, input);
      const { items, pageCount } = await listAlerts(ctx, request);
      return { data: items, nextCursor: pageCount > 1 ? items.at(-1)?.id : null };
    },
  },
  "GET /budgets": listed("List budgets", listBudgets),
  "PUT /budgets": { summary: "Set a budget", input: BudgetRequest, call: saveBudget },
  "DELETE /budgets/{id}": byId("Remove a budget", removeBudget),
};
