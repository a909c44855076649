import { createHmac } from "node:crypto";
import { getUnixTime } from "date-fns";
import * as z from "zod";
import { parseJson } from "@/lib/platform/json";
import { type ChannelKind, severityOf } from "../core/notification-kinds";
import type { Notification } from "../tables";
import { notDelivered, send } from "./outbound";
import type { Wording } from "./wording";

const WECOM_BYTES = 2048;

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
  Exclude<ChannelKind, "email" | "alertmanager">,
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
    const { kind, params, sandbox, teamId, createdAt, alert } = notification;
    const body = JSON.stringify({
      // A receiver that acts on a kind must not take an alert's end for another start.
      type: alert?.status === "resolved" ? "alertResolved" : kind,
      timestamp: createdAt,
      data: {
        teamId,
        title,
        text,
        link,
        sandbox,
        params,
        alert: alert ? { ...alert, kind, severity: severityOf(kind) } : undefined,
      },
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

export async function post(
  kind: keyof typeof FORMATS,
  { address, secret }: Target,
  message: Message,
  allowedRanges: string[],
): Promise<void> {
  const { body, query = {}, headers } = FORMATS[kind](message, secret, new Date());
  const url = new URL(address);
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  const text = await send(url, { body, headers }, allowedRanges);
  const answer = kind === "webhook" ? undefined : ChatAnswer.safeParse(parseJson(text)).data;
  if (answer?.errcode || answer?.code)
    throw notDelivered(`${answer.errcode ?? answer.code} ${answer.errmsg ?? answer.msg ?? ""}`);
}
