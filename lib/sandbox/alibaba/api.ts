import { createHmac } from "node:crypto";
import { isObject, type Json } from "@/lib/platform/json";
import { type Action, required } from "../action";
import type { ApiRequest, ApiResponse } from "../http";
import { noise } from "../noise";
import { notFound, Refusal } from "../refusal";
import { canonicalDigest } from "../signing";
import type { Tenant } from "../tenant";
import type { Tenants } from "../tenants";
import { answerKubernetes } from "./api-server";
import { ECS_ACTIONS } from "./ecs-actions";
import { EHPC_ACTIONS } from "./ehpc-actions";
import { EHPC_V2_ACTIONS } from "./ehpc-v2-actions";
import { KUBERNETES_ACTIONS } from "./kubernetes-actions";
import { EHPC_REGIONS } from "./market";
import { BILLING_ACTIONS, CLOUD_MONITOR_ACTIONS } from "./monitor-actions";
import { NAS_ACTIONS, VPC_ACTIONS } from "./network-actions";
import { enterRegion } from "./samples";

const SIGNED = /^ACS3-HMAC-SHA256 Credential=([^,]+),SignedHeaders=([^,]+),Signature=(\w+)$/;

function accountIdOf(tenant: Tenant): string {
  return String(Math.floor(1e15 + noise(tenant.id) * 8e15));
}

function stsActions(tenants: Tenants): Record<string, Action> {
  return {
    GetCallerIdentity: (_params, { tenant }) => ({ AccountId: accountIdOf(tenant), IdentityType: "RAMUser" }),
    AssumeRole(params, { tenant }) {
      if (!required(params, "RoleArn").startsWith(`acs:ram::${accountIdOf(tenant)}:role/`)) {
        throw new Refusal("NoPermission", "You are not authorized to assume this role.", 403);
      }
      const AccessKeyId = `STS.${tenant.id}`;
      return {
        Credentials: {
          AccessKeyId,
          AccessKeySecret: tenants.secretOf(AccessKeyId),
          SecurityToken: "sandbox",
          Expiration: new Date(Date.now() + Number(params.DurationSeconds ?? 3600) * 1000).toISOString(),
        },
      };
    },
  };
}

const RAM_ACTIONS: Record<string, Action> = {
  GetRole(params, { tenant }) {
    if (tenant.isFresh) notFound("EntityNotExist.Role", "role");
    return { Role: { RoleName: required(params, "RoleName") } };
  },
};

/** Checks a request's V3 signature, as the cloud's gateway does. */
function authenticate(request: ApiRequest, tenants: Tenants): Tenant {
  const [, keyId = "", signedHeaders = "", signature] =
    SIGNED.exec(request.headers.authorization ?? "") ?? [];
  const tenant = tenants.find(keyId);
  if (!tenant) throw new Refusal("InvalidAccessKeyId.NotFound", "Specified access key is not found.", 404);

  const toSign = `ACS3-HMAC-SHA256\n${canonicalDigest(request, signedHeaders)}`;
  if (signature !== createHmac("sha256", tenants.secretOf(keyId)).update(toSign).digest("hex"))
    throw new Refusal("SignatureDoesNotMatch", "Specified signature does not match our calculation.");
  return tenant;
}

function dispatch(request: ApiRequest, tenants: Tenants): Json {
  const tenant = authenticate(request, tenants);
  tenant.refuseIfSilent();
  // One host serves every product, so the API version tells them apart.
  const products: Record<string, Record<string, Action>> = {
    "2014-05-26": ECS_ACTIONS,
    "2015-04-01": stsActions(tenants),
    "2015-05-01": RAM_ACTIONS,
    "2015-12-15": KUBERNETES_ACTIONS,
    "2016-04-28": VPC_ACTIONS,
    "2017-06-26": NAS_ACTIONS,
    "2017-12-14": BILLING_ACTIONS,
    "2018-04-12": EHPC_ACTIONS,
    "2019-01-01": CLOUD_MONITOR_ACTIONS,
    "2024-07-30": EHPC_V2_ACTIONS,
  };
  const product = products[String(request.headers["x-acs-version"])];
  const action = product?.[String(request.headers["x-acs-action"])];
  if (tenant.isFresh && product === NAS_ACTIONS)
    throw new Refusal("User.Disabled", "The account has not opened NAS.", 403);
  if (!action) throw new Refusal("InvalidAction.NotFound", "The specified action is not found.", 404);
  const params = Object.fromEntries([...request.url.searchParams, ...new URLSearchParams(request.body)]);
  // The real cloud knows the region from the host name.
  const region = params.RegionId ?? /slipway\/([\w-]+)/.exec(request.headers["user-agent"] ?? "")?.[1];
  const isEhpc = product === EHPC_ACTIONS || product === EHPC_V2_ACTIONS;
  if (isEhpc && !EHPC_REGIONS.some(({ RegionId }) => RegionId === region))
    throw new Refusal("InvalidRegionId.NotFound", `E-HPC has no endpoint in ${region}.`, 404);
  return action(
    { ...params, path: request.url.pathname, origin: `http://${request.headers.host}`, body: request.body },
    enterRegion(tenant, String(region)),
  );
}

export function answerAlibaba(request: ApiRequest, tenants: Tenants): ApiResponse {
  if (request.url.pathname.startsWith("/kubernetes/")) return answerKubernetes(request, tenants);
  const body = dispatch(request, tenants);
  return { status: 200, body: isObject(body) ? { RequestId: crypto.randomUUID(), ...body } : body };
}
