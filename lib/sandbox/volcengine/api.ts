import { createHmac } from "node:crypto";
import { mapValues } from "es-toolkit";
import type { Params } from "../action";
import type { ApiRequest, ApiResponse } from "../http";
import { Refusal } from "../refusal";
import { canonicalDigest } from "../signing";
import type { Tenants } from "../tenants";
import { ACTIONS } from "./actions";
import { enterRegion } from "./market";

const SIGNED = /^HMAC-SHA256 Credential=([^/]+)\/([^,]+), SignedHeaders=([^,]+), Signature=(\w+)$/;

export function answerVolcengine(request: ApiRequest, tenants: Tenants): ApiResponse {
  const [, keyId = "", scope = "", signedHeaders = "", signature] =
    SIGNED.exec(request.headers.authorization ?? "") ?? [];
  const tenant = tenants.find(keyId);
  if (!tenant) throw new Refusal("InvalidAccessKey", "The access key is not valid.", 401);
  const digest = canonicalDigest(request, signedHeaders);
  const toSign = ["HMAC-SHA256", request.headers["x-date"], scope, digest].join("\n");
  const expected = [...scope.split("/"), toSign].reduce(
    (key, part) => createHmac("sha256", key).update(part).digest(),
    Buffer.from(tenants.secretOf(keyId)),
  );
  if (signature !== expected.toString("hex"))
    throw new Refusal("SignatureDoesNotMatch", "The signature does not match.", 403);

  const [, region = "", service = ""] = scope.split("/");
  tenant.refuseIfSilent();
  const body = mapValues(JSON.parse(request.body || "{}"), (value) =>
    typeof value === "string" ? value : JSON.stringify(value),
  );
  const params: Params = { ...body, ...Object.fromEntries(request.url.searchParams) };
  const action = ACTIONS[service]?.[params.Action ?? ""];
  if (!action) throw new Refusal("InvalidActionOrVersion", "There is no such action.", 404);
  const Result = action(params, enterRegion(tenant, region));
  return { status: 200, body: { ResponseMetadata: { RequestId: crypto.randomUUID() }, Result } };
}
