import { STATUS_CODES } from "node:http";
import { difference, omit } from "es-toolkit";
import { actorOfBearer } from "@/lib/identity/auth/tokens";
import type { Context, Services } from "@/lib/identity/core/context";
import { issueWording, translatorFor } from "@/lib/identity/core/translator";
import { getFleetMetrics, METRICS_TYPE } from "@/lib/monitoring/metrics/fleet-metrics";
import { ERROR_STATUS, invalid, type Problem } from "@/lib/platform/errors";
import { JsonObjectInput, parseInput } from "@/lib/platform/input";
import { requireWithinAccounts } from "./account-limit";
import { onceForKey } from "./idempotency";
import { openApiDocument } from "./openapi";
import { readJson } from "./read-json";
import { findRoute, paramsIn, readQuery } from "./routes";
import { CONTENT_PATH, transfer } from "./transfers";

/** Answers one request under `/api/v1`. The caller turns what it throws into a problem response. */
export async function answer(
  services: Services,
  request: Request,
  path: string,
  address: string | undefined,
): Promise<Response> {
  if (request.method === "GET" && path === "/openapi.json") return Response.json(openApiDocument());
  const actor = await actorOfBearer(services.db, request.headers.get("authorization") ?? "");
  const ctx: Context = { ...services, actor: { ...actor, address } };
  if (request.method === "GET" && path === "/metrics")
    return new Response(await getFleetMetrics(ctx), {
      headers: { "content-type": METRICS_TYPE, "cache-control": "no-store" },
    });
  const deploymentId = paramsIn(CONTENT_PATH, path)?.deploymentId;
  if (deploymentId) return transfer(ctx, request, deploymentId);
  const { route, params } = findRoute(request.method, path);
  await requireWithinAccounts(ctx, route, params);
  const reads = route.method === "GET";
  const given = reads
    ? readQuery(route, new URL(request.url).searchParams)
    : parseInput(JsonObjectInput, (await readJson(request, route.maxBytes)) ?? {});
  // Unknown fields are refused, because ignoring a misspelt `expiresInDays` would cost money.
  const unknown = reads ? [] : difference(Object.keys(given), Object.keys(route.shape.properties ?? {}));
  if (unknown.length > 0) throw invalid(unknown.map((name) => ({ path: name, code: "unknownField" })));
  const input = { ...omit(given, route.parameters), ...params };

  async function work(): Promise<{ answer: string; replay: string }> {
    const text = JSON.stringify((await route.call(ctx, input)) ?? {});
    return { answer: text, replay: route.secret ? JSON.stringify({ replayed: true }) : text };
  }
  const key = !reads && request.headers.get("idempotency-key");
  const body = key ? await onceForKey(ctx, key, [route.method, path, input], work) : (await work()).answer;
  return new Response(body, { headers: { "content-type": "application/json", "cache-control": "no-store" } });
}

/** The body follows RFC 9457, and has the sentences that the pages show. */
export async function problemResponse({ code, params, issues }: Problem): Promise<Response> {
  const t = await translatorFor("en");
  const sentenceOf = await issueWording();
  const status = ERROR_STATUS[code];
  const worded = issues?.map((issue) => ({ ...issue, message: sentenceOf(issue) }));
  return Response.json(
    {
      type: "about:blank",
      title: STATUS_CODES[status],
      status,
      detail: t(`errors.${code}`, params),
      code,
      params,
      issues: worded,
    },
    {
      status,
      headers: {
        "content-type": "application/problem+json",
        ...(status === 401 && { "www-authenticate": "Bearer" }),
        ...(status === 405 && { allow: String(params?.methods) }),
      },
    },
  );
}
