import { union, without } from "es-toolkit";
import * as z from "zod";
import type { JsonObject } from "@/lib/platform/json";
import { matches } from "../action";
import { runningIn } from "../fleet/machines";
import type { ApiRequest, ApiResponse } from "../http";
import type { Machine } from "../machine";
import { noise } from "../noise";
import { Place } from "../tenant";
import { Tenants } from "../tenants";
import { dueScaleUps } from "./autoscaler";
import { coresOf } from "./job-placement";
import { findCluster, NODE_POOL } from "./kubernetes";
import { INSTANCE_TYPES } from "./market";

// The few routes of a cluster's API server that concern nodes and their made-up pods.

const ROUTE = /^\/kubernetes\/([\w-]+)\/(\w+)\/\w+\/api\/v1\/(.+)$/;
const TOKEN = /(SBX\w{20})-(\d+)-until-(.+)$/;

interface App {
  namespace: string;
  app: string;
  /** The share of a node's cores that the pod requests. */
  share: number;
  /** The kind of the pod's controller. */
  kind?: string;
  volumes?: JsonObject[];
}

const TRAINER: App = { namespace: "training", app: "trainer", share: 0.55, kind: "Job" };
const PODS: App[] = [
  { namespace: "kube-system", app: "kube-proxy", share: 0.02, kind: "DaemonSet" },
  TRAINER,
  { namespace: "notebooks", app: "jupyter", share: 0.2, kind: "StatefulSet" },
];

/** A drain would lose these pods or their data. They run in any pool named `scratch-…`. */
const SCRATCH_PODS: App[] = [
  { namespace: "default", app: "debug", share: 0.01 },
  {
    namespace: "default",
    app: "cache",
    share: 0.01,
    kind: "ReplicaSet",
    volumes: [{ name: "data", emptyDir: {} }],
  },
];

const Contents = z.object({
  revocations: z.number().default(0),
  cordoned: z.array(z.string()).default([]),
  evicted: z.array(z.string()).default([]),
});

export function nodeNameOf({ region, id }: Machine): string {
  return `${region}.${id}`;
}

function status(code: number, message: string): ApiResponse {
  return { status: code, body: { kind: "Status", apiVersion: "v1", code, message } };
}

function list(items: JsonObject[]): ApiResponse {
  return { status: 200, body: { items } };
}

function describeNode(machine: Machine, cordoned: boolean): JsonObject {
  const { cpu = 4, memory = 16, gpu = 0 } = INSTANCE_TYPES.find(({ id }) => id === machine.type.id) ?? {};
  return {
    metadata: { name: nodeNameOf(machine) },
    spec: { unschedulable: cordoned },
    status: {
      conditions: [{ type: "Ready", status: "True" }],
      allocatable: {
        cpu: `${cpu * 1000 - 100}m`,
        memory: `${memory * 900}Mi`,
        "nvidia.com/gpu": String(gpu),
      },
      nodeInfo: { kubeletVersion: `v${machine.software?.version ?? ""}` },
    },
  };
}

function metadataOf({ namespace, app, kind }: App, name: string): JsonObject {
  return { name, namespace, ownerReferences: kind ? [{ kind, name: app, uid: app, controller: true }] : [] };
}

/** A removed node's trainer pod is pending until the autoscaler has started another node. */
function pendingPods(place: Place, clusterId: string): JsonObject[] {
  return place
    .all(NODE_POOL, { clusterId })
    .flatMap((pool) => dueScaleUps(place.tenant, pool))
    .map((_at, index) => ({ metadata: metadataOf(TRAINER, `trainer-${index}`), spec: { containers: [] } }));
}

/** A pool named `empty-…` runs no trainers, so its pods request little of it. */
function podsOf(machine: Machine): { name: string; pod: JsonObject }[] {
  const usual = machine.name.startsWith("empty-") ? without(PODS, TRAINER) : PODS;
  const apps = machine.name.startsWith("scratch-") ? [...usual, ...SCRATCH_PODS] : usual;
  return apps
    .filter(({ kind, app }) => kind !== "StatefulSet" || noise(app, machine.id) < 0.6)
    .map((one) => {
      const { app, share, volumes } = one;
      const name = `${app}-${machine.id.slice(-6)}`;
      const requests = {
        cpu: `${Math.round(coresOf(machine) * share * 1000)}m`,
        memory: `${Math.round(coresOf(machine) * share * 1024)}Mi`,
      };
      const spec = {
        nodeName: nodeNameOf(machine),
        volumes,
        containers: [{ name: app, resources: { requests } }],
      };
      return { name, pod: { metadata: metadataOf(one, name), spec } };
    });
}

export function answerKubernetes({ method, url, headers, body }: ApiRequest, tenants: Tenants): ApiResponse {
  const [, region = "", clusterId, route = ""] = ROUTE.exec(url.pathname) ?? [];
  const [, keyId = "", revocations, expiration = ""] = TOKEN.exec(headers.authorization ?? "") ?? [];
  const tenant = tenants.find(keyId);
  if (!tenant || !(Date.parse(expiration) > Date.now())) return status(401, "Unauthorized");
  const place = new Place(tenant, region);
  const cluster = findCluster(place, clusterId);
  if (!cluster) return status(404, "There is no such cluster.");

  const contents = Contents.parse(cluster.contents ?? {});
  if (Number(revocations) !== contents.revocations) return status(401, "Unauthorized");
  const save = (changes: Partial<typeof contents>): void =>
    tenant.put({ ...cluster, contents: { ...contents, ...changes } });
  const machines = runningIn(place).filter(({ owner }) => owner.startsWith(cluster.id));
  const [kind, name = "", , podName] = route.split("/");

  const selector = url.searchParams.get("fieldSelector") ?? "";
  const nodeName = /(?:spec\.nodeName|metadata\.name)=([^,]+)/.exec(selector)?.[1];
  const selected = machines.filter((machine) => matches(nodeName, nodeNameOf(machine)));

  if (route === "nodes")
    return list(selected.map((one) => describeNode(one, contents.cordoned.includes(nodeNameOf(one)))));
  if (route === "pods") {
    if (selector === "status.phase=Pending") return list(pendingPods(place, cluster.id));
    const pods = selected.flatMap(podsOf).filter(({ name }) => !contents.evicted.includes(name));
    return list(pods.map(({ pod }) => pod));
  }
  if (kind === "nodes" && method === "PATCH") {
    const machine = machines.find((one) => nodeNameOf(one) === name);
    if (!machine) return status(404, `nodes "${name}" not found`);
    const [{ value }] = z
      .tuple([z.object({ path: z.literal("/spec/unschedulable"), value: z.boolean() })])
      .parse(JSON.parse(body));
    save({ cordoned: value ? union(contents.cordoned, [name]) : without(contents.cordoned, name) });
    return { status: 200, body: describeNode(machine, value) };
  }
  if (!podName || !route.endsWith("/eviction") || method !== "POST")
    return status(404, "The Sandbox has no such route.");
  save({ evicted: [...contents.evicted, podName] });
  return status(201, "");
}
