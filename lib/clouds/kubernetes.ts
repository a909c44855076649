import type { CoreV1Api, V1Container, V1Node, V1Pod } from "@kubernetes/client-node";
import { quantityToScalar } from "@kubernetes/client-node/dist/util.js";
import { compact, groupBy, mapValues, once, partition, sumBy, uniq } from "es-toolkit";
import { parse } from "yaml";
import * as z from "zod";
import { found, ifRefused, messageOf, type Problem } from "@/lib/platform/errors";
import { parseJson } from "@/lib/platform/json";
import { OutboundAgent } from "@/lib/platform/network/agent";
import { allPages, type CloudFailure, createCaller } from "./calls";
import type { Capacity, KubernetesNode } from "./controls";
import {
  controllerOf,
  isMovable,
  isOverdue,
  isTerminating,
  nameOf,
  podsAtRisk,
  withoutConsent,
} from "./pods";
import type { WritableKubernetes } from "./writer";

type Library = typeof import("@kubernetes/client-node");

const TIMEOUT_MS = 10_000;
const KEYS = ["cpu", "memory", "gpu"] as const;

/** Only these members are read, because a kubeconfig can also name files to read and programs to run. */
const Kubeconfig = z.object({
  clusters: z.array(
    z.object({ cluster: z.object({ server: z.url(), "certificate-authority-data": z.string().optional() }) }),
  ),
  users: z.array(
    z.object({
      user: z
        .object({ token: z.string(), "client-certificate-data": z.string(), "client-key-data": z.string() })
        .partial(),
    }),
  ),
});

const Refused = z.object({ code: z.number(), body: z.unknown() });
const Status = z.object({ message: z.string() });

function readFailure(error: unknown): CloudFailure {
  const refusal = Refused.safeParse(error).data;
  if (!refusal) return { code: "ApiServerUnreachable", message: messageOf(error), retryable: false };
  const { message = "" } = Status.safeParse(parseJson(String(refusal.body))).data ?? {};
  return { code: `ApiServer${refusal.code}`, message, retryable: false };
}

function clientOf({ CoreV1Api, ServerConfiguration, createConfiguration }: Library, text: string): CoreV1Api {
  const { clusters, users } = Kubeconfig.parse(parse(text));
  const [{ cluster }, { user }] = [found(clusters[0]), found(users[0])];
  const decoded = (data?: string): Buffer | undefined => (data ? Buffer.from(data, "base64") : undefined);
  const agent = new OutboundAgent({
    ca: decoded(cluster["certificate-authority-data"]),
    cert: decoded(user["client-certificate-data"]),
    key: decoded(user["client-key-data"]),
  });
  return new CoreV1Api(
    createConfiguration({
      baseServer: new ServerConfiguration(cluster.server, {}),
      promiseMiddleware: [
        {
          async pre(request) {
            if (user.token) request.setHeaderParam("Authorization", `Bearer ${user.token}`);
            request.setAgent(agent);
            request.setSignal(AbortSignal.timeout(TIMEOUT_MS));
            return request;
          },
          post: async (response) => response,
        },
      ],
    }),
  );
}

function capacityOf(quantities: Record<string, string> = {}): Capacity {
  const of = (name: string): number => Number(quantityToScalar(quantities[name] ?? "0"));
  return { cpu: of("cpu"), memory: of("memory") / 2 ** 30, gpu: of("nvidia.com/gpu") };
}

function mapCapacity(value: (key: keyof Capacity) => number): Capacity {
  return { cpu: value("cpu"), memory: value("memory"), gpu: value("gpu") };
}

/** Kubernetes counts the sum of containers and sidecars, or the largest init container if that is more. */
function requestOf({ spec }: V1Pod): Capacity {
  const requests = (containers: V1Container[]): Capacity[] =>
    containers.map(({ resources }) => capacityOf(resources?.requests));
  const [sidecars, inits] = partition(
    spec?.initContainers ?? [],
    ({ restartPolicy }) => restartPolicy === "Always",
  );
  const longRunning = requests([...(spec?.containers ?? []), ...sidecars]);
  return mapCapacity((key) =>
    Math.max(
      sumBy(longRunning, (one) => one[key]),
      ...requests(inits).map((one) => one[key]),
    ),
  );
}

function isReady({ status }: V1Node): boolean {
  return status?.conditions?.some((one) => one.type === "Ready" && one.status === "True") ?? false;
}

function describe(node: V1Node, pods: V1Pod[]): KubernetesNode {
  const { spec, status } = node;
  const allocatable = capacityOf(status?.allocatable);
  const sum = (some: V1Pod[]): Capacity => {
    const requests = some.map(requestOf);
    return mapCapacity((key) => sumBy(requests, (one) => one[key]));
  };
  const namespaceOf = ({ metadata }: V1Pod): string => metadata?.namespace ?? "";
  // A namespace's share is that of the resource it takes most of, since that keeps others off the node.
  const shareOf = (requested: Capacity): number =>
    Math.max(...KEYS.map((key) => (allocatable[key] > 0 ? requested[key] / allocatable[key] : 0)));
  return {
    ready: isReady(node),
    cordoned: spec?.unschedulable ?? false,
    version: status?.nodeInfo?.kubeletVersion.replace(/^v/, "") ?? "",
    pods: pods.length,
    allocatable,
    requested: sum(pods),
    atRisk: podsAtRisk(pods),
    shares: mapValues(groupBy(pods, namespaceOf), (own) => shareOf(sum(own))),
  };
}

export function connectKubernetes(kubeconfig: () => Promise<string>): WritableKubernetes {
  const caller = createCaller(readFailure);
  const open = once(async () => {
    // The library is large, so it loads on first use.
    const library = await import("@kubernetes/client-node");
    return caller(async () => clientOf(library, await kubeconfig()));
  });

  async function call<T>(send: (client: CoreV1Api) => Promise<T>): Promise<T> {
    const client = await open();
    return caller(() => send(client));
  }

  function listNodes(fieldSelector?: string): Promise<V1Node[]> {
    return allPages(async (_page, _continue) => {
      const page = await call((client) => client.listNode({ fieldSelector, limit: 500, _continue }));
      return { items: page.items, nextToken: page.metadata?._continue };
    });
  }

  function listPods(fieldSelector: string): Promise<V1Pod[]> {
    return allPages(async (_page, _continue) => {
      const query = { fieldSelector, limit: 500, _continue };
      const page = await call((client) => client.listPodForAllNamespaces(query));
      return { items: page.items, nextToken: page.metadata?._continue };
    });
  }

  function podsOn(nodeName?: string): Promise<V1Pod[]> {
    const unfinished = "status.phase!=Succeeded,status.phase!=Failed";
    return listPods(nodeName ? `${unfinished},spec.nodeName=${nodeName}` : unfinished);
  }

  /** A refusal is returned and not thrown, so that the other pods are still evicted. */
  function evictPod(pod: V1Pod): Promise<{ refused?: string; problem?: Problem }> {
    const { name = "", namespace = "" } = pod.metadata ?? {};
    const body = { apiVersion: "policy/v1", kind: "Eviction", metadata: { name, namespace } };
    return call((client) => client.createNamespacedPodEviction({ name, namespace, body })).then(
      () => ({}),
      ifRefused(({ code, params }) => {
        if (params?.code === "ApiServer404") return {};
        if (params?.code === "ApiServer429") return { refused: nameOf(pod) };
        return { problem: { code, params: { ...params, message: `${nameOf(pod)}: ${params?.message}` } } };
      }),
    );
  }

  return {
    async nodes() {
      const nodes = await listNodes();
      const pods = groupBy(await podsOn(), ({ spec }) => spec?.nodeName ?? "");
      return new Map(
        nodes.map((node) => {
          const name = node.metadata?.name ?? "";
          return [name, describe(node, pods[name] ?? [])];
        }),
      );
    },

    async cordon(name, cordoned) {
      const body = [{ op: "add", path: "/spec/unschedulable", value: cordoned }];
      await call((client) => client.patchNode({ name, body }));
    },

    async evict(nodeName, consent, now) {
      const pods = (await podsOn(nodeName)).filter(isMovable);
      const atRisk = withoutConsent(podsAtRisk(pods), consent);
      const safe = atRisk.unmanaged.length + atRisk.localData.length === 0;
      const answers = await Promise.all(pods.filter((pod) => safe && !isTerminating(pod)).map(evictPod));

      const alive = (await listNodes(`metadata.name=${nodeName}`)).some(isReady);
      const left = (await podsOn(nodeName)).filter(
        (pod) => isMovable(pod) && (alive || !isOverdue(pod, now)),
      );
      return {
        atRisk,
        left: left.length,
        refused: compact(answers.map(({ refused }) => refused)),
        terminating: left.filter(isTerminating).map(nameOf),
        controllers: uniq(compact(pods.map((pod) => controllerOf(pod)?.uid))),
        problem: answers.find(({ problem }) => problem)?.problem,
      };
    },

    pendingPods: async (controllers) =>
      (await listPods("status.phase=Pending"))
        .filter((pod) => !isTerminating(pod) && controllers.some((uid) => uid === controllerOf(pod)?.uid))
        .map(nameOf),
  };
}
