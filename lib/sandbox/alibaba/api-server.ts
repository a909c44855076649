import { union, without } from "es-toolkit";
import * as z from "zod";
import type { JsonObject } from "@/lib/platform/json";
import { runningIn } from "../fleet/machines";
import type { ApiRequest, ApiResponse } from "../http";
import { Keys } from "../keys";
import type { Machine } from "../machine";
import { noise } from "../noise";
import { matches } from "../paging";
import { Place } from "../tenant";
import { findCluster } from "./kubernetes";
import { INSTANCE_TYPES } from "./market";
import { coresOf } from "./scheduler";

// The few routes of a cluster's API server that concern nodes. Every node runs the same made-up pods.

const ROUTE = /^\/kubernetes\/([\w-]+)\/(\w+)\/\w+\/api\/v1\/(.+)$/;
const TOKEN = /(SBX\w{20})-(\d+)-until-(.+)$/;

/** Each with the share of a node's cores that it requests. */
const PODS = [
  { namespace: "kube-system", app: "kube-proxy", share: 0.02, kind: "DaemonSet" },
  { namespace: "training", app: "trainer", share: 0.55, kind: "Job" },
  { namespace: "notebooks", app: "jupyter", share: 0.2, kind: "StatefulSet" },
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

function podsOf(machine: Machine): { name: string; pod: JsonObject }[] {
  return PODS.filter(({ kind, app }) => kind !== "StatefulSet" || noise(app, machine.id) < 0.6).map(
    ({ namespace, app, share, kind }) => {
      const name = `${app}-${machine.id.slice(-6)}`;
      const requests = {
        cpu: `${Math.round(coresOf(machine) * share * 1000)}m`,
        memory: `${Math.round(coresOf(machine) * share * 1024)}Mi`,
      };
      const pod = {
        metadata: { name, namespace, ownerReferences: [{ kind, name: app }] },
        spec: { nodeName: nodeNameOf(machine), containers: [{ name: app, resources: { requests } }] },
      };
      return { name, pod };
    },
  );
}

export function answerKubernetes({ method, url, headers, body }: ApiRequest, keys: Keys): ApiResponse {
  const [, region = "", clusterId, route = ""] = ROUTE.exec(url.pathname) ?? [];
  const [, keyId = "", revocations, expiration = ""] = TOKEN.exec(headers.authorization ?? "") ?? [];
  const tenant = keys.tenantOf(keyId);
  if (!tenant || !(Date.parse(expiration) > Date.now())) return status(401, "Unauthorized");
  const place = new Place(tenant, region);
  const cluster = findCluster(place, clusterId);
  if (!cluster) return status(404, "There is no such cluster.");

  const contents = Contents.parse(cluster.contents ?? {});
  if (Number(revocations) !== contents.revocations) return status(401, "Unauthorized");
  const keep = (changes: Partial<typeof contents>): void =>
    tenant.put({ ...cluster, contents: { ...contents, ...changes } });
  const machines = runningIn(place).filter(({ owner }) => owner.startsWith(cluster.id));
  const [kind, name = "", , podName] = route.split("/");

  if (route === "nodes")
    return {
      status: 200,
      body: {
        items: machines.map((machine) =>
          describeNode(machine, contents.cordoned.includes(nodeNameOf(machine))),
        ),
      },
    };
  if (route === "pods") {
    const nodeName = /spec\.nodeName=([^,]+)/.exec(url.searchParams.get("fieldSelector") ?? "")?.[1];
    const pods = machines.filter((machine) => matches(nodeName, nodeNameOf(machine))).flatMap(podsOf);
    return {
      status: 200,
      body: { items: pods.filter(({ name }) => !contents.evicted.includes(name)).map(({ pod }) => pod) },
    };
  }
  if (kind === "nodes" && method === "PATCH") {
    const machine = machines.find((one) => nodeNameOf(one) === name);
    if (!machine) return status(404, `nodes "${name}" not found`);
    const [{ value }] = z
      .tuple([z.object({ path: z.literal("/spec/unschedulable"), value: z.boolean() })])
      .parse(JSON.parse(body));
    keep({ cordoned: value ? union(contents.cordoned, [name]) : without(contents.cordoned, name) });
    return { status: 200, body: describeNode(machine, value) };
  }
  if (!podName || !route.endsWith("/eviction") || method !== "POST")
    return status(404, "The Sandbox has no such route.");
  keep({ evicted: [...contents.evicted, podName] });
  return status(201, "");
}
