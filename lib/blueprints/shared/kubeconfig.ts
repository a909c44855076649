import type { Catalog } from "@/lib/clouds/types";
import type { ConnectHint } from "../blueprint";

/** A cluster with no public endpoint has only a private kubeconfig. */
export async function kubeconfigHint(clusterId: string, catalog: Catalog): Promise<ConnectHint> {
  const cluster = (await catalog.list({ list: "ackClusters" })).find(({ value }) => value === clusterId);
  return { label: "kubeconfig", kubeconfigOf: clusterId, privateOnly: !cluster?.facts?.publicEndpoint };
}
