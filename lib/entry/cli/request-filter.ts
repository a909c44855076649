import { randomBytes } from "node:crypto";
import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { attempt } from "es-toolkit";
import proxyAddress from "proxy-addr";
import type { Problem } from "@/lib/platform/errors";
import { ADDRESS_HEADER, NONCE_HEADER, TOO_LARGE, URL_HEADER } from "@/lib/platform/headers";
import { unreadableIn } from "@/lib/platform/input";
import { MAX_INPUT_BYTES } from "@/lib/platform/sizes";
import { publicUrl, type Settings } from "@/lib/platform/settings";

const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

function contentPolicy(nonce: string, dev: boolean): string {
  return [
    "default-src 'none'",
    // React's and Next's development tools evaluate code and write styles.
    `script-src 'nonce-${nonce}' 'strict-dynamic'${dev ? " 'unsafe-eval'" : ""}`,
    dev ? "style-src 'self' 'unsafe-inline'" : `style-src 'self' 'nonce-${nonce}'`,
    // Charts, popovers and the log place their parts with style attributes.
    "style-src-attr 'unsafe-inline'",
    "img-src 'self' data:",
    "font-src 'self'",
    "connect-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join("; ");
}

/** Reads the body, and leaves it for the next reader. */
async function peek(request: IncomingMessage, length: number): Promise<string> {
  const chunks: Buffer[] = [];
  // A wait for more ends at once while any is left unread, so each piece is taken as it comes.
  for (let size = 0; size < length;) {
    const chunk: Buffer | null = request.read();
    if (chunk) {
      chunks.push(chunk);
      size += chunk.length;
    } else await once(request, "readable");
  }
  const body = Buffer.concat(chunks);
  request.unshift(body);
  return body.toString();
}

/** React decodes an action's arguments by recursion, before Slipway sees them, and would overflow its stack. */
async function nestingProblem(request: IncomingMessage, length: number): Promise<Problem | undefined> {
  const text = await peek(request, length);
  const [, args] = attempt((): unknown => JSON.parse(text));
  const issue = (Array.isArray(args) ? args : [args])
    .map((input) => unreadableIn(input))
    .find((one) => one?.code === "tooDeep");
  return issue && { code: "invalid", issues: [issue] };
}

/** Next answers 500 to a path that it cannot decode. Taken letter for letter, it is just an unknown one. */
function decodable(url: string): string {
  return url.replace(/^[^?]*/, (path) =>
    attempt(() => decodeURIComponent(path))[0] ? path.replaceAll("%", "%25") : path,
  );
}

/** What every request passes before Next sees it. The function that it returns says whether the request may go on. */
export function requestFilter(
  settings: Settings,
  dev: boolean,
): (request: IncomingMessage, response: ServerResponse) => Promise<boolean> {
  const site = new URL(publicUrl(settings));
  const isTrusted = proxyAddress.compile(settings.SLIPWAY_TRUSTED_PROXIES);
  const fixed = {
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
    "referrer-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
    "permissions-policy": "camera=(), microphone=(), geolocation=()",
    ...(site.protocol === "https:" && { "strict-transport-security": "max-age=31536000" }),
  };
  return async (request, response) => {
    request.url &&= decodable(request.url);
    const nonce = randomBytes(16).toString("base64");
    const policy = { "content-security-policy": contentPolicy(nonce, dev) };
    response.setHeaders(new Map(Object.entries({ ...fixed, ...policy })));
    // Next answers 500 to TRACE.
    if (!METHODS.includes(request.method ?? "")) {
      response.writeHead(405, { allow: METHODS.join(", ") }).end();
      return false;
    }
    // Next takes the nonce for its scripts from the request's copy of the policy.
    Object.assign(request.headers, policy, {
      [NONCE_HEADER]: nonce,
      [URL_HEADER]: request.url,
      [ADDRESS_HEADER]: (proxyAddress(request, isTrusted) ?? "").replace(/^::ffff:/, ""),
    });
    // Next accepts an action only from its own host, which a proxy may have rewritten.
    if (request.headers.origin === site.origin) request.headers["x-forwarded-host"] = site.host;
    // The API, the queries and Next's actions count a body as it comes. next-auth would read one of any length.
    const { url = "", headers } = request;
    const length =
      url.startsWith("/api/auth") && headers["transfer-encoding"]
        ? Infinity
        : Number(headers["content-length"] ?? 0);
    const fits = length <= MAX_INPUT_BYTES || /^\/api\/(v1|queries)\//.test(url);
    if (!fits) response.writeHead(413, { "content-type": "text/plain" }).end(TOO_LARGE);
    const problem = fits && headers["next-action"] && length > 0 && (await nestingProblem(request, length));
    if (problem)
      response.writeHead(422, { "content-type": "application/json" }).end(JSON.stringify({ problem }));
    return fits && !problem;
  };
}
