import type { $OpenApiUtil } from "@alicloud/openapi-core";
import { LRUCache } from "lru-cache";
import * as z from "zod";
import { messageOf } from "@/lib/platform/errors";
import { type CloudFault, createCaller, ONCE } from "../calls";
import type { AlibabaCredentials } from "./profile";
import { sdks } from "./sdks";

const ROLE_SECONDS = 3600;
const TIMEOUT_MS = 15_000;

type Config = $OpenApiUtil.Config;

interface Key {
  accessKeyId?: string;
  accessKeySecret?: string;
  securityToken?: string;
}

/** A product that has no SDK package of its own, called through the SDKs' common core. */
export interface RpcCall<T> {
  host: string;
  version: string;
  method?: "GET" | "POST";
  action: string;
  query: Record<string, string | number | undefined>;
  response: z.ZodType<T>;
  options?: typeof ONCE;
}

/** Calls in one region, signed as the account's user or role. */
export interface AlibabaApi {
  region: string;
  /** `send` builds an SDK client from the configuration and makes one call with it. */
  call<Body>(
    send: (config: Config) => Promise<{ body?: Body }>,
    options?: typeof ONCE,
  ): Promise<Body | undefined>;
  rpc<T>(call: RpcCall<T>): Promise<T>;
}

const ApiError = z.object({
  code: z.string(),
  statusCode: z.number(),
  data: z.object({ Message: z.string(), RequestId: z.string() }).partial().optional(),
});

function readFault(error: unknown): CloudFault {
  const fault = ApiError.safeParse(error).data;
  // A broken connection's error quotes the address, whose query can hold a password.
  if (!fault) return { code: "Unreachable", message: messageOf(error).replace(/\?\S*/g, ""), passing: true };
  const { code, statusCode, data } = fault;
  // The rest of a signature error quotes the request, security token included.
  const [message = ""] = (data?.Message ?? "").split(/\s*server (?:string to sign|StringToSign)/i);
  return {
    code,
    message,
    requestId: data?.RequestId,
    passing: code.includes("Throttling") || statusCode >= 500,
  };
}

/** Billing and CloudMonitor answer some refusals with status 200, which must not pass for an empty list. */
const Unsuccessful = z.object({
  success: z.literal([false, "false"]),
  code: z.string(),
  message: z.string().default(""),
  requestId: z.string().optional(),
});

function accepted<Body>(body: Body): Body {
  const refusal = Unsuccessful.safeParse(body).data;
  if (!refusal) return body;
  const { code, message: Message, requestId: RequestId } = refusal;
  throw Object.assign(new Error(Message), { code, statusCode: 200, data: { Message, RequestId } });
}

export function connectAlibaba(
  credentials: z.infer<typeof AlibabaCredentials>,
  endpoint: URL | undefined,
): (region: string) => AlibabaApi {
  const caller = createCaller(readFault);
  const userKey: Key = {
    accessKeyId: credentials.accessKeyId,
    accessKeySecret: credentials.accessKeySecret.trim(),
  };

  function configure(key: Key, regionId: string, host?: string): Config {
    return new (sdks.core().$OpenApiUtil.Config)({
      ...key,
      regionId,
      endpoint: endpoint?.host ?? host,
      protocol: endpoint?.protocol.replace(":", ""),
      // Some calls name their region only by their host, which a single endpoint would lose.
      userAgent: `slipway/${regionId}`,
      connectTimeout: TIMEOUT_MS,
      readTimeout: TIMEOUT_MS,
    });
  }

  const roleKeys = new LRUCache<string, Key, string>({
    max: 1,
    ttl: (ROLE_SECONDS - 300) * 1000,
    async fetchMethod(roleArn, _stale, { context: region }) {
      const sts = sdks.sts();
      const request = new sts.AssumeRoleRequest({
        roleArn,
        roleSessionName: "slipway",
        durationSeconds: ROLE_SECONDS,
      });
      const { body } = await new sts.default(configure(userKey, region)).assumeRole(request);
      const { accessKeyId, accessKeySecret, securityToken } = body?.credentials ?? {};
      return { accessKeyId, accessKeySecret, securityToken };
    },
  });

  async function currentKey(region: string): Promise<Key> {
    return credentials.roleArn ? roleKeys.forceFetch(credentials.roleArn, { context: region }) : userKey;
  }

  return (region) => ({
    region,
    call: (send, options) =>
      caller(async () => accepted((await send(configure(await currentKey(region), region))).body), options),
    rpc: ({ host, version, method = "GET", action, query, response, options }) =>
      caller(async () => {
        const { default: Client, $OpenApiUtil: models, OpenApiUtil } = sdks.core();
        const { body } = await new Client(configure(await currentKey(region), region, host)).callApi(
          new models.Params({
            action,
            version,
            protocol: "HTTPS",
            pathname: "/",
            method,
            authType: "AK",
            style: "RPC",
            reqBodyType: "formData",
            bodyType: "json",
          }),
          new models.OpenApiRequest({ query: OpenApiUtil.query(query) }),
          new (sdks.dara().RuntimeOptions)({}),
        );
        return response.parse(body);
      }, options),
  });
}
