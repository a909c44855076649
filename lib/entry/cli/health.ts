import type { IncomingMessage, ServerResponse } from "node:http";
import type { Services } from "@/lib/identity/core/context";

export function asksForHealth({ method = "", url = "" }: IncomingMessage): boolean {
  return ["GET", "HEAD"].includes(method) && /^\/api\/health\/?(\?|$)/.test(url);
}

/** Next does not see this request, so it never waits in line with the pages that Next is loading or drawing. */
export async function answerHealth({ pingDatabase }: Services, response: ServerResponse): Promise<void> {
  const [{ status }] = await Promise.allSettled([pingDatabase()]);
  const ok = status === "fulfilled";
  response
    .writeHead(ok ? 200 : 503, { "content-type": "application/json", "cache-control": "no-store" })
    .end(JSON.stringify({ status: ok ? "ok" : "unavailable" }));
}
