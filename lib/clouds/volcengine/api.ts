import { createRequire } from "node:module";
import * as z from "zod";
import { messageOf } from "@/lib/platform/errors";
import { type JsonObject, parseJson } from "@/lib/platform/json";
import { http } from "@/lib/platform/network/http";
import { allPages, type CloudFailure, createCaller, ONCE, type Query } from "../calls";
import type { VolcengineCredentials } from "./profile";

const require = createRequire(import.meta.url);

const TIMEOUT_MS = 10_000;

const VERSIONS = {
  ecs: "2020-04-01",
  vpc: "2020-04-01",
  storage_ebs: "2020-04-01",
  sts: "2018-01-01",
  billing: "2022-01-01",
  volc_observe: "2018-01-01",
};

type ServiceName = keyof typeof VERSIONS;

/** Volcengine's SDK has no ECS client, and its generic client cannot use a proxy, so it only signs calls. */
export interface VolcengineApi {
  call<T>(
    service: ServiceName,
    action: string,
    query: Query,
    result: z.ZodType<T>,
    options?: typeof ONCE,
  ): Promise<T>;
  /** Calls a service that takes JSON. */
  post<T>(service: ServiceName, action: string, body: JsonObject, result: z.ZodType<T>): Promise<T>;
  /** Reads every page of the action `Describe<name>`. ECS pages by token, and other services by number. */
  describe<T>(service: ServiceName, name: string, query: Query, item: z.ZodType<T>): Promise<T[]>;
}

export function listOf<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
}

const Answer = z.object({
  ResponseMetadata: z.object({
    RequestId: z.string().optional(),
    Error: z.object({ Code: z.string(), Message: z.string() }).optional(),
  }),
  Result: z.unknown().optional(),
});
const Page = z.looseObject({ NextToken: z.string().nullish(), TotalCount: z.number().nullish() });

/** These actions refuse the usual page of 100 rows. */
const PAGE_SIZES: Record<string, number> = { Regions: 10 };

/** `DescribeImages` answers with a list named `Images`, and so on, except for these actions. */
const LIST_KEYS: Record<string, string> = {
  SpotPriceHistory: "SpotPrices",
  SpotAdvice: "AvailableSpotResources",
};

function readFailure(error: unknown): CloudFailure {
  const metadata = Answer.safeParse(error instanceof Error && error.cause).data?.ResponseMetadata;
  if (!metadata?.Error) return { code: "Unreachable", message: messageOf(error), retryable: true };
  const { Code: code, Message: message } = metadata.Error;
  return {
    code,
    message,
    requestId: metadata.RequestId,
    retryable: /FlowLimit|Throttl|Internal|ServiceUnavailable/.test(code),
  };
}

export function connectVolcengine(
  { accessKeyId, accessKeySecret }: z.infer<typeof VolcengineCredentials>,
  endpoint: URL | undefined,
): (region: string) => VolcengineApi {
  const {
    default: Signer,
    queryParamsToString,
  }: typeof import("@volcengine/openapi/lib/base/sign") = require("@volcengine/openapi/lib/base/sign");
  const caller = createCaller(readFailure);

  return (region) => {
    const send = <T>(
      serviceName: ServiceName,
      action: string,
      method: "GET" | "POST",
      data: JsonObject,
      result: z.ZodType<T>,
      options?: typeof ONCE,
    ): Promise<T> =>
      caller(async () => {
        const params = { ...(method === "GET" && data), Action: action, Version: VERSIONS[serviceName] };
        const body = method === "POST" ? JSON.stringify(data) : undefined;
        const headers = {
          "content-type": `application/${body ? "json; charset=utf-8" : "x-www-form-urlencoded"}`,
        };
        // The signer adds to the headers that it is given.
        new Signer({ region, method, params, headers, body }, serviceName).addAuthorization({
          accessKeyId,
          secretKey: accessKeySecret.trim(),
        });
        const site =
          endpoint ?? `https://${serviceName === "billing" ? "billing" : "open"}.volcengineapi.com`;
        const response = await http(new URL(`/?${queryParamsToString(params)}`, site), {
          method,
          headers,
          body,
          timeout: { request: TIMEOUT_MS },
          throwHttpErrors: false,
        });
        const answer = Answer.parse(parseJson(response.body));
        if (answer.ResponseMetadata.Error) throw new Error("The call was refused", { cause: answer });
        return result.parse(answer.Result);
      }, options);

    return {
      call: (service, action, ...rest) => send(service, action, "GET", ...rest),
      post: (service, action, ...rest) => send(service, action, "POST", ...rest),
      describe(service, name, query, item) {
        // The rows are parsed inside the call, so that one that does not fit counts as the cloud's fault.
        const Result = Page.transform((page) => ({
          ...page,
          items: listOf(item).parse(page[LIST_KEYS[name] ?? name]),
        }));
        const byToken = service === "ecs";
        return allPages(async (PageNumber, NextToken) => {
          const paging = byToken
            ? { NextToken, MaxResults: PAGE_SIZES[name] ?? 100 }
            : { PageNumber, PageSize: 100 };
          const { items, ...page } = await send(
            service,
            `Describe${name}`,
            "GET",
            { ...query, ...paging },
            Result,
          );
          return byToken
            ? { items, nextToken: page.NextToken ?? undefined }
            : { items, total: page.TotalCount ?? 0 };
        });
      },
    };
  };
}
