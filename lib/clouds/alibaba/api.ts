import type { $OpenApiUtil } from "@alicloud/openapi-core";
import { LRUCache } from "lru-cache";
import * as z from "zod";
import { found, messageOf } from "@/lib/platform/errors";
import { type CloudFailure, createCaller, ONCE, type Query } from "../calls";
import type { ConnectOptions } from "../driver";
import type { AlibabaCredentials } from "./profile";
import { sdks } from "./sdks";
import { type Key, serverKey } from "./server-identity";

/** Every role allows a session of this length. */
export const ROLE_SECONDS = 3600;
const TIMEOUT_MS = 15_000;

type Config = $OpenApiUtil.Config;

export interface RoleKey extends Key {
  /** In milliseconds since 1970. */
  expiresAt: number;
}

/** A call to a product that has no SDK package. It goes through the SDKs' common core. */
interface RpcCall<T> {
  host: string;
  version: string;
  method: "GET" | "POST";
  action: string;
  query: Query;
  response: z.ZodType<T>;
  options?: typeof ONCE;
}

/** Makes calls in one region, signed as the account's user or role. */
export interface AlibabaApi {
  region: string;
  call<Client, Body>(
    sdk: { default: new (config: Config) => Client },
    send: (client: Client) => Promise<{ body?: Body }>,
    options?: typeof ONCE,
  ): Promise<Body | undefined>;
  rpc<T>(call: RpcCall<T>): Promise<T>;
}

const ApiError = z.object({
  code: z.string(),
  statusCode: z.number(),
  data: z.object({ Message: z.string(), RequestId: z.string() }).partial().optional(),
});

function readFailure(error: unknown): CloudFailure {
  const failure = ApiError.safeParse(error).data;
  // A broken connection's error quotes the address, whose query can hold a password.
  if (!failure)
    return { code: "Unreachable", message: messageOf(error).replace(/\?\S*/g, ""), retryable: true };
  const { code, statusCode, data } = failure;
  // The rest of a signature error quotes the request, security token included.
  const [message = ""] = (data?.Message ?? "").split(/\s*server (?:string to sign|StringToSign)/i);
  return {
    code,
    message,
    requestId: data?.RequestId,
    retryable: code.includes("Throttling") || statusCode >= 500,
  };
}

/** Billing and CloudMonitor answer some refusals with status 200, which must not pass for an empty list. */
const Unsuccessful = z.object({
  success: z.literal([false, "false"]),
  code: z.string(),
  message: z.string().default(""),
  requestId: z.string().optional(),
});

function throwIfUnsuccessful<Body>(body: Body): Body {
  const refusal = Unsuccessful.safeParse(body).data;
  if (!refusal) return body;
  const { code, message: Message, requestId: RequestId } = refusal;
  throw Object.assign(new Error(Message), { code, statusCode: 200, data: { Message, RequestId } });
}

function storedKey({ accessKeyId, accessKeySecret }: { accessKeyId: string; accessKeySecret: string }): Key {
  return { accessKeyId, accessKeySecret: accessKeySecret.trim() };
}

interface Connection {
  inRegion(region: string): AlibabaApi;
  assumeRole(roleArn: string, region: string, seconds: number): Promise<RoleKey>;
}

const AssumedRole = z.object({
  accessKeyId: z.string(),
  accessKeySecret: z.string(),
  securityToken: z.string(),
  expiration: z.coerce.date(),
});

export function connectAlibaba(
  credentials: z.infer<typeof AlibabaCredentials>,
  { endpoint, identityFor }: ConnectOptions,
): Connection {
  const caller = createCaller(readFailure);

  function configure(key: Key, regionId: string, host?: string): Config {
    return new sdks.core.$OpenApiUtil.Config({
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

  /** Picks the key that asks for the role. The session's name shows the team in the cloud's audit trail. */
  async function principal(roleArn: string): Promise<{ key: Key; roleSessionName: string }> {
    if (credentials.identity === "accessKey")
      return { key: storedKey(credentials), roleSessionName: "slipway" };
    const { identity, teamId } = identityFor(roleArn);
    return { key: await serverKey(identity), roleSessionName: `slipway-${teamId}` };
  }

  async function assumeRole(roleArn: string, region: string, durationSeconds: number): Promise<RoleKey> {
    const { key, roleSessionName } = await principal(roleArn);
    const { externalId } = credentials;
    const request = new sdks.sts.AssumeRoleRequest({ roleArn, roleSessionName, externalId, durationSeconds });
    const { body } = await new sdks.sts.default(configure(key, region)).assumeRole(request);
    const { expiration, ...roleKey } = AssumedRole.parse(body?.credentials);
    return { ...roleKey, expiresAt: expiration.getTime() };
  }

  const roleKeys = new LRUCache<string, Key, string>({
    max: 1,
    ttl: (ROLE_SECONDS - 300) * 1000,
    fetchMethod: (roleArn, _stale, { context: region }) => assumeRole(roleArn, region, ROLE_SECONDS),
  });

  async function currentKey(region: string): Promise<Key> {
    if (credentials.identity === "accessKey" && !credentials.roleArn) return storedKey(credentials);
    return roleKeys.forceFetch(found(credentials.roleArn), { context: region });
  }

  const inRegion = (region: string): AlibabaApi => ({
    region,
    call: (sdk, send, options) =>
      caller(async () => {
        const client = new sdk.default(configure(await currentKey(region), region));
        return throwIfUnsuccessful((await send(client)).body);
      }, options),
    rpc: ({ host, version, method, action, query, response, options }) =>
      caller(async () => {
        const { default: Client, $OpenApiUtil: models, OpenApiUtil } = sdks.core;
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
          new sdks.dara.RuntimeOptions({}),
        );
        return response.parse(body);
      }, options),
  });
  return { inRegion, assumeRole: (...request) => caller(() => assumeRole(...request)) };
}
