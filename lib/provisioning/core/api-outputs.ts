import * as z from "zod";
import { Item } from "@/lib/platform/paging";
import { DEPLOYMENT_STATUSES } from "./deployment-status";
import { RUN_KINDS, RUN_STATUSES } from "./run-states";

// What the API promises of its answers. They may hold more.

export const AnyObject = z.record(z.string(), z.unknown());
const Amounts = z.object({
  currency: z.string(),
  hourly: z.string(),
  monthly: z.string(),
  upfront: z.string(),
});
const PriceResource = z.object({
  totals: z.array(Amounts),
  fullScale: z.array(Amounts).optional(),
  lines: z.array(z.object({ label: z.string() })),
});
export const IssueResource = z.object({ path: z.string(), code: z.string(), message: z.string().optional() });

export const DeploymentResource = Item.extend({
  name: z.string(),
  blueprintId: z.string(),
  region: z.string(),
  status: z.enum(DEPLOYMENT_STATUSES),
  price: PriceResource.nullable(),
  account: Item,
  openRun: Item.nullable(),
  expiresAt: z.string().nullable(),
});

export const DeploymentDetail = DeploymentResource.extend({
  spec: AnyObject,
  outputs: AnyObject,
  resources: z.array(Item),
  appliedRevision: z.int().nullable(),
});

export const StartedResource = z.object({ runId: z.uuid(), deploymentId: z.uuid() });

export const RunResource = Item.extend({
  number: z.int(),
  kind: z.enum(RUN_KINDS),
  status: z.enum(RUN_STATUSES),
  revision: z.int(),
});

export const RunDetail = RunResource.extend({
  deployment: DeploymentResource,
  plan: z
    .object({
      steps: z.array(z.object({ name: z.string(), type: z.string(), action: z.string() })),
    })
    .nullable(),
  priceBefore: PriceResource.nullable(),
  priceAfter: PriceResource.nullable(),
  failure: z.object({ reason: z.string(), message: z.string() }).nullable(),
  clearance: z.object({
    findings: z.array(IssueResource),
    reasons: z.array(z.string()),
    approved: z.boolean(),
  }),
});

export const AssessmentResource = z.object({
  price: PriceResource,
  issues: z.array(IssueResource),
  findings: z.array(IssueResource),
  suggested: AnyObject,
});
