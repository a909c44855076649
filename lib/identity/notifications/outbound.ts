import dns from "node:dns/promises";
import { AppError } from "@/lib/platform/errors";
import { isInRange, isPublic, withoutBrackets } from "@/lib/platform/network/addresses";
import { OutboundAgent } from "@/lib/platform/network/agent";
import { http } from "@/lib/platform/network/http";

const TIMEOUT_MS = 10_000;
const MAX_ANSWER_BYTES = 64 * 1024;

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

interface Outbound {
  method?: "GET" | "POST" | "DELETE";
  body?: string;
  headers?: Record<string, string>;
  maxAnswerBytes?: number;
}

/** Calls an address that a user gave, and returns the answer. No redirect is followed, since its address would not be checked. */
export async function send(
  url: URL,
  { method = "POST", body, headers, maxAnswerBytes = MAX_ANSWER_BYTES }: Outbound,
  allowedRanges: string[],
): Promise<string> {
  const agent = await guardedAgent(url, allowedRanges);
  const request = http(url, {
    method,
    body,
    headers: { "content-type": "application/json", ...headers },
    agent: { http: agent, https: agent },
    followRedirect: false,
    throwHttpErrors: false,
    decompress: false,
    timeout: { request: TIMEOUT_MS },
  });
  const response = await request
    .on("downloadProgress", ({ transferred }) => transferred > maxAnswerBytes && request.cancel())
    // An error's own message can hold the address, which is a secret.
    .catch((error) => Promise.reject(notDelivered(String(error.code))));
  if (response.statusCode >= 300) throw notDelivered(`HTTP ${response.statusCode}`);
  return response.body;
}
