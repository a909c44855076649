import { createRequire } from "node:module";
import { attempt } from "es-toolkit";
import * as z from "zod";
import { messageOf } from "@/lib/platform/errors";
import type { JsonObject } from "@/lib/platform/json";
import { http } from "@/lib/platform/network/http";
import { allPages, type CloudFault, createCaller, ONCE } from "../calls";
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
type Query = Record<string, string | number | undefined>;

/** Volcengine has no ECS package for Node, and its generic client cannot use a proxy, so its SDK only signs the calls. */
export interface VolcengineApi {
  call<T>(
    service: ServiceName,
    action: string,
    query: Query,
    result: z.ZodType<T>,
    options?: typeof ONCE,
  ): Promise<T>;
  /** For the services that take JSON. */
  post<T>(service: ServiceName, action: string, body: JsonObject, result: z.ZodType<T>): Promise<T>;
  /** Every item of the list `key`. ECS pages by token and the others by number. */
  all<T>(service: ServiceName, action: string, query: Query, key: string, item: z.ZodType<T>): Promise<T[]>;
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

/** For the actions that refuse the usual 100 rows. */
const PAGE_SIZES: Record<string, number> = { DescribeRegions: 10 };

function readFault(error: unknown): CloudFault {
  const metadata = Answer.safeParse(error instanceof Error && error.cause).data?.ResponseMetadata;
  if (!metadata?.Error) return { code: "Unreachable", message: messageOf(error), passing: true };
  const { Code: code, Message: message } = metadata.Error;
  return {
    code,
    message,
    requestId: metadata.RequestId,
    passing: /FlowLimit|Throttl|Internal|ServiceUnavailable/.test(code),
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
  const caller = createCaller(readFault);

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
        const answer = Answer.parse(attempt((): unknown => JSON.parse(response.body))[1]);
        if (answer.ResponseMetadata.Error) throw new Error("The call was refused", { cause: answer });
        return result.parse(answer.Result);
      }, options);
    const call: VolcengineApi["call"] = (service, action, ...rest) => send(service, action, "GET", ...rest);

    return {
      call,
      post: (service, action, body, result) => send(service, action, "POST", body, result),
      all: (service, action, query, key, item) =>
        allPages(async (PageNumber, NextToken) => {
          const byNumber = service !== "ecs";
          const { items, ...page } = await call(
            service,
            action,
            {
              ...query,
              ...(byNumber
                ? { PageNumber, PageSize: 100 }
                : { NextToken, MaxResults: PAGE_SIZES[action] ?? 100 }),
            },
            // Read within the call, a row that does not fit counts as the cloud's fault.
            Page.transform((answer) => ({ ...answer, items: listOf(item).parse(answer[key]) })),
          );
          return byNumber
            ? { items, total: page.TotalCount ?? 0 }
            : { items, nextToken: page.NextToken ?? undefined };
        }),
    };
  };
}
