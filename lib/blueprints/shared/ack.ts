import type { Catalog } from "@/lib/clouds/types";
import type { ConnectHint } from "../blueprint";
import { findOption } from "./sources";

/** These are ids of the checks in lib/clouds/alibaba/readiness.ts. */
export const ACK_NEEDS = ["permission:cs", "role:ack"];

/** A cluster with no public endpoint has only a private kubeconfig. */
export async function kubeconfigHint(clusterId: string, catalog: Catalog): Promise<ConnectHint> {
  const cluster = await findOption(catalog, "ackClusters", clusterId);
  return { label: "kubeconfig", kubeconfigOf: clusterId, privateOnly: !cluster?.facts?.publicEndpoint };
}
