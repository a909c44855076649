import * as z from "zod";
import { CLOUD_IDS } from "@/lib/clouds/types";
import { DEPLOYMENT_STATUSES, RUN_KINDS, RUN_STATUSES } from "@/lib/db/schema";
import { ERROR_STATUS } from "@/lib/errors";

// What the API promises of its answers. They may hold more.

export const Item = z.looseObject({ id: z.string() });

export function pageSchema(item: z.ZodType): z.ZodType {
  return z.object({ data: z.array(item), nextCursor: z.string().nullable() });
}

const AnyObject = z.looseObject({});
const Amounts = z.object({
  currency: z.string(),
  hourly: z.string(),
  monthly: z.string(),
  upfront: z.string(),
});
const PriceResource = z.looseObject({
  totals: z.array(Amounts),
  fullScale: z.array(Amounts).optional(),
  lines: z.array(AnyObject),
});
const IssueResource = z.looseObject({ path: z.string(), code: z.string(), message: z.string().optional() });

export const ProblemResource = z.looseObject({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  detail: z.string(),
  code: z.enum(Object.keys(ERROR_STATUS)),
  issues: z.array(IssueResource).optional(),
});

export const BlueprintResource = Item.extend({
  title: z.string(),
  cloud: z.enum(CLOUD_IDS),
  specVersion: z.int(),
  schema: AnyObject,
  presets: z.record(z.string(), AnyObject),
});

export const AccountResource = Item.extend({
  name: z.string(),
  cloud: z.enum(CLOUD_IDS),
  sandbox: z.boolean(),
  defaultRegion: z.string(),
});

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
    .looseObject({
      steps: z.array(z.looseObject({ name: z.string(), type: z.string(), action: z.string() })),
    })
    .nullable(),
  priceBefore: PriceResource.nullable(),
  priceAfter: PriceResource.nullable(),
  failure: z.looseObject({ reason: z.string(), message: z.string() }).nullable(),
  clearance: z.looseObject({
    findings: z.array(IssueResource),
    reasons: z.array(z.string()),
    approved: z.boolean(),
  }),
});

export const AssessmentResource = z.looseObject({
  price: PriceResource,
  issues: z.array(IssueResource),
  findings: z.array(IssueResource),
  suggested: AnyObject,
});
