import { createHmac } from "node:crypto";
import dns from "node:dns/promises";
import { getUnixTime } from "date-fns";
import * as z from "zod";
import { AppError } from "@/lib/platform/errors";
import { parseJson } from "@/lib/platform/json";
import { isInRange, isPublic, withoutBrackets } from "@/lib/platform/network/addresses";
import { OutboundAgent } from "@/lib/platform/network/agent";
import { http } from "@/lib/platform/network/http";
import type { ChannelKind } from "../core/notification-kinds";
import type { Notification } from "../tables";
import type { Wording } from "./wording";

const TIMEOUT_MS = 10_000;
const WECOM_BYTES = 2048;
const MAX_ANSWER_BYTES = 64 * 1024;

export interface Target {
  address: string;
  secret?: string;
}

export interface Message extends Wording {
  /** The id is the same in every try, so that a receiver can drop repeats. */
  id: string;
  link: string;
  notification: Notification;
}

interface Post {
  body: string;
  query?: Record<string, string>;
  headers?: Record<string, string>;
}

export const SECRET_PREFIX = "whsec_";

/** Decodes the key in a Standard Webhooks secret, which is the prefix followed by base64. */
export function encodedKey(secret: string): Buffer | undefined {
  const encoded = secret.slice(SECRET_PREFIX.length);
  return secret.startsWith(SECRET_PREFIX) && /^[A-Za-z\d+/]+={0,2}$/.test(encoded)
    ? Buffer.from(encoded, "base64")
    : undefined;
}

function hmac(key: string | Buffer, text: string): string {
  return createHmac("sha256", key).update(text).digest("base64");
}

/** Angle brackets are replaced, because all four chats would read them in a user's text as mentions and links. */
function plain({ title, text, link }: Message, maxBytes?: number): string {
  const words = `${title}\n${text}`.replaceAll("<", "‹").replaceAll(">", "›");
  if (!maxBytes || Buffer.byteLength(`${words}\n${link}`) <= maxBytes) return `${words}\n${link}`;
  const ending = `…\n${link}`;
  const { read } = new TextEncoder().encodeInto(words, new Uint8Array(maxBytes - Buffer.byteLength(ending)));
  return words.slice(0, read) + ending;
}

const FORMATS: Record<
  Exclude<ChannelKind, "email">,
  (message: Message, secret: string | undefined, now: Date) => Post
> = {
  slack: (message) => ({ body: JSON.stringify({ text: plain(message).replaceAll("&", "&amp;") }) }),
  wecom: (message) => ({
    body: JSON.stringify({ msgtype: "text", text: { content: plain(message, WECOM_BYTES) } }),
  }),
  dingtalk: (message, secret, now) => ({
    body: JSON.stringify({ msgtype: "text", text: { content: plain(message) } }),
    query: secret ? { timestamp: String(+now), sign: hmac(secret, `${+now}\n${secret}`) } : undefined,
  }),
  feishu(message, secret, now) {
    const timestamp = String(getUnixTime(now));
    const signed = secret ? { timestamp, sign: hmac(`${timestamp}\n${secret}`, "") } : {};
    return { body: JSON.stringify({ ...signed, msg_type: "text", content: { text: plain(message) } }) };
  },
  // The headers and the signature follow the Standard Webhooks specification.
  webhook({ id, title, text, link, notification }, secret = "", now) {
    const { kind, params, sandbox, teamId, createdAt } = notification;
    const body = JSON.stringify({
      type: kind,
      timestamp: createdAt,
      data: { teamId, title, text, link, sandbox, params },
    });
    const timestamp = String(getUnixTime(now));
    return {
      body,
      headers: {
        "webhook-id": id,
        "webhook-timestamp": timestamp,
        "webhook-signature": `v1,${hmac(encodedKey(secret) ?? secret, `${id}.${timestamp}.${body}`)}`,
      },
    };
  },
};

/** DingTalk, WeCom and Feishu refuse with status 200. */
const ChatAnswer = z.object({
  errcode: z.number().optional(),
  code: z.number().optional(),
  errmsg: z.string().optional(),
  msg: z.string().optional(),
});

export function notDelivered(cause: string): AppError {
  return new AppError("notDelivered", { params: { cause: cause.slice(0, 200) } });
}

/** The agent connects only to the addresses that were checked, so that a later DNS answer cannot bypass the check. */
async function guardedAgent({ hostname }: URL, allowedRanges: string[]): Promise<OutboundAgent> {
  const addresses = await dns
    .lookup(withoutBrackets(hostname), { all: true })
    .catch((error) => Promise.reject(notDelivered(String(error.code))));
  const isAllowed = (address: string): boolean =>
    isPublic(address) || allowedRanges.some((range) => isInRange(address, range));
  if (!addresses.every(({ address }) => isAllowed(address))) throw new AppError("privateAddress");
  return new OutboundAgent({ addresses });
}

/** No redirect is followed, since its address would not be checked. */
export async function post(
  kind: keyof typeof FORMATS,
  { address, secret }: Target,
  message: Message,
  allowedRanges: string[],
): Promise<void> {
  const { body, query = {}, headers } = FORMATS[kind](message, secret, new Date());
  const url = new URL(address);
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  const agent = await guardedAgent(url, allowedRanges);
  const request = http.post(url, {
    body,
    headers: { "content-type": "application/json", ...headers },
    agent: { http: agent, https: agent },
    followRedirect: false,
    throwHttpErrors: false,
    decompress: false,
    timeout: { request: TIMEOUT_MS },
  });
  const response = await request
    .on("downloadProgress", ({ transferred }) => transferred > MAX_ANSWER_BYTES && request.cancel())
    // An error's own message can hold the address, which is a secret.
    .catch((error) => Promise.reject(notDelivered(String(error.code))));
  if (response.statusCode >= 300) throw notDelivered(`HTTP ${response.statusCode}`);
  const answer = kind === "webhook" ? undefined : ChatAnswer.safeParse(parseJson(response.body)).data;
  if (answer?.errcode || answer?.code)
    throw notDelivered(`${answer.errcode ?? answer.code} ${answer.errmsg ?? answer.msg ?? ""}`);
}
