import { type Json, type JsonObject, objectsIn } from "@/lib/platform/json";
import { matches } from "../action";
import type { ApiRequest, ApiResponse } from "../http";
import { Refusal, refuseIf } from "../refusal";
import { Place, type Resource, type Tenant } from "../tenant";
import type { Tenants } from "../tenants";
import { GROUP_ROUTES } from "./group-routes";
import { AWS_GROUP, AZURE_GROUP, EVERYWHERE, GCP_GROUP } from "./package";

const GROUP_TYPES: Record<string, string> = {
  "/gcp/gce/group": GCP_GROUP,
  "/aws/ec2/group": AWS_GROUP,
  "/azure/compute/group": AZURE_GROUP,
};
export const AWS_TYPES = ["c5", "c6i", "m5", "m6a", "m6i", "r6i", "g5"].flatMap((family) =>
  ["xlarge", "2xlarge", "4xlarge"].map((size) => `${family}.${size}`),
);

function accountIdOf(keyId: string): string {
  return `act-${keyId.slice(-8).toLowerCase()}`;
}

export function spotCredentials(keyId: string, tenants: Tenants): JsonObject {
  return { accountId: accountIdOf(keyId), token: `${keyId}.${tenants.secretOf(keyId)}` };
}

function describeGroup({ id, type, createdAt, properties }: Resource): JsonObject {
  const { name, region, desiredCapacity = 0, tags, labels, availabilityZones } = properties;
  const tagRows = objectsIn(tags).map(({ key, value }) => ({ tagKey: key, tagValue: value }));
  const compute =
    type === GCP_GROUP
      ? { availabilityZones, launchSpecification: { labels, tags } }
      : { launchSpecification: { labels, tags: tagRows } };
  return { compute, id, name, region, createdAt, capacity: { target: desiredCapacity } };
}

function itemsAt({ method, url: { pathname, searchParams }, body }: ApiRequest, tenant: Tenant): Json[] {
  if (pathname === "/setup/account")
    throw new Refusal("UNAUTHORIZED", "Only an admin of the organisation lists accounts.", 401);
  if (pathname === "/aws/ec2/spotType") return AWS_TYPES.map((instanceType) => ({ instanceType }));
  const [, base = "", groupId, rest] = /^(.+?\/group)(?:\/([^/]+))?(?:\/([\w/-]+))?$/.exec(pathname) ?? [];
  const rollId = /^roll\/(.+)/.exec(rest ?? "")?.[1];
  const subpath = rollId ? "roll/{rollId}" : rest;
  const type = GROUP_TYPES[base];
  const route = GROUP_ROUTES[type ?? ""]?.[method === "GET" ? (subpath ?? "") : `${method} ${subpath}`];
  if (!type || (subpath && !route)) throw new Refusal("NOT_FOUND", "There is no such route.", 404);
  refuseIf(
    searchParams.get("accountId") !== accountIdOf(tenant.id),
    "UNAUTHORIZED",
    "The token does not reach this account.",
  );
  const place = new Place(tenant, EVERYWHERE);
  const groups = place.all(type).filter(({ id }) => matches(groupId, id));
  refuseIf(groupId && groups.length === 0, "GROUP_DOESNT_EXIST", "The group does not exist.");
  if (route) return groups.flatMap((group) => route(group, place, searchParams, body, rollId));
  return groups.map(describeGroup);
}

export function answerSpot(request: ApiRequest, tenants: Tenants): ApiResponse {
  const [keyId = "", secret] = String(request.headers.authorization).replace("Bearer ", "").split(".");
  const tenant = tenants.find(keyId);
  if (!tenant || secret !== tenants.secretOf(keyId))
    throw new Refusal("UNAUTHORIZED", "The token is not valid.", 401);
  tenant.refuseIfSilent();
  const response = { items: itemsAt(request, tenant) };
  return { status: 200, body: { request: { id: crypto.randomUUID() }, response } };
}
