import type { Response } from "got";
import * as z from "zod";
import { messageOf } from "@/lib/platform/errors";
import { type JsonObject, parseJson } from "@/lib/platform/json";
import { http } from "@/lib/platform/network/http";
import { type CloudFailure, createCaller, ONCE } from "../calls";

const TIMEOUT_MS = 15_000;

/** Spot counts calls by the minute, refused ones too, so a retry would only prolong the wait. */
const THROTTLE_MS = 60_000;
export const THROTTLED = "RequestLimitExceeded";

export const GROUP_PATHS = {
  gcpGroup: "/gcp/gce/group",
  awsGroup: "/aws/ec2/group",
  azureGroup: "/azure/compute/group",
};

const Tag = z.union([
  z.object({ key: z.string(), value: z.string().nullish() }),
  z
    .object({ tagKey: z.string(), tagValue: z.string().nullish() })
    .transform(({ tagKey, tagValue }) => ({ key: tagKey, value: tagValue })),
]);
// Google Cloud's `tags` are plain words for its firewall, and AWS's zones are objects.
const Tags = z.array(Tag).catch([]);
const Compute = z.object({
  availabilityZones: z.array(z.string()).catch([]),
  launchSpecification: z.object({ tags: Tags, labels: Tags }).nullish(),
});

export const Group = z.object({
  compute: Compute.nullish(),
  id: z.string(),
  name: z.string().nullish(),
  region: z.string().nullish(),
  createdAt: z.coerce.date().optional().catch(undefined),
  capacity: z.object({ target: z.number(), unit: z.string().nullish() }).nullish(),
});

const Refused = z.object({
  request: z.object({ id: z.string() }).optional(),
  response: z.object({ errors: z.array(z.object({ code: z.string(), message: z.string() })).optional() }),
});

class SpotError extends Error {
  constructor(readonly failure: CloudFailure) {
    super(failure.message);
  }
}

function readFailure(error: unknown): CloudFailure {
  return error instanceof SpotError
    ? error.failure
    : { code: "Unreachable", message: messageOf(error), retryable: true };
}

function refusalOf(response: Response<string>): SpotError {
  const { statusCode, statusMessage = "" } = response;
  const body = Refused.safeParse(parseJson(response.body)).data;
  const { code = `HTTP${statusCode}`, message = statusMessage } = body?.response.errors?.[0] ?? {};
  return new SpotError({
    code: statusCode === 429 ? THROTTLED : code,
    message,
    requestId: body?.request?.id,
    retryable: statusCode >= 500,
  });
}

/** Reads the items at a path. With `change`, it sends that change and returns the items of the answer. */
export type SpotApi = <T>(
  path: string,
  query: Record<string, string>,
  item: z.ZodType<T>,
  change?: { method: "PUT" | "POST"; body: JsonObject },
) => Promise<T[]>;

export function connectSpot(token: string, endpoint: URL): SpotApi {
  const caller = createCaller(readFailure);
  let throttle: { until: number; refusal: SpotError } | undefined;
  return (path, query, item, change) =>
    caller(async () => {
      if (throttle && Date.now() < throttle.until) throw throttle.refusal;
      const response = await http(new URL(`${path}?${new URLSearchParams(query)}`, endpoint), {
        method: change?.method ?? "GET",
        body: change && JSON.stringify(change.body),
        headers: { authorization: `Bearer ${token.trim()}`, "content-type": "application/json" },
        timeout: { request: TIMEOUT_MS },
        throwHttpErrors: false,
      });
      if (!response.ok) {
        const refusal = refusalOf(response);
        if (response.statusCode === 429) throttle = { until: Date.now() + THROTTLE_MS, refusal };
        throw refusal;
      }
      const Answer = z.object({ response: z.object({ items: z.array(item).default([]) }) });
      return Answer.parse(parseJson(response.body)).response.items;
    }, change && ONCE);
}
