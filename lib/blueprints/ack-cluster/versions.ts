import type { Catalog } from "@/lib/clouds/types";
import { ifRefused } from "@/lib/platform/errors";
import type { Issue } from "@/lib/platform/issues";
import type { CatalogQuery } from "@/lib/spec/field";
import type { CheckContext } from "../blueprint";
import type { Draft } from "./spec";

function minorOf(version: string): number {
  return Number(version.split(".")[1]);
}

/**
 * ACK wants the nodes on the control plane's minor version before that moves on.
 * https://www.alibabacloud.com/help/en/document_detail/86497.html
 */
async function checkSkew(
  clusterId: string,
  present: string,
  next: string,
  catalog: Catalog,
): Promise<Issue[]> {
  if (minorOf(next) === minorOf(present)) return [];
  const versions = await catalog
    .list({ list: "ackNodeVersions", params: { clusterId } })
    .catch(ifRefused(() => undefined));
  if (!versions)
    return [{ path: "version", code: "nodeVersionsUnknown", params: { present }, warning: true }];
  const behind = versions.map(({ value }) => value).filter((one) => minorOf(one) < minorOf(present));
  return behind.length > 0
    ? [{ path: "version", code: "nodesBehind", params: { present, values: behind.join(", ") } }]
    : [];
}

/** A new cluster needs a version on offer, and a running one a version that is one upgrade step away. */
export async function checkVersion(
  { version, kind }: Draft,
  { catalog, owned, running }: CheckContext,
): Promise<Issue[]> {
  if (!version || version === running?.version) return [];
  const clusterType = kind === "dedicated" ? "Kubernetes" : "ManagedKubernetes";
  const cluster =
    running &&
    (await catalog.list({ list: "ackClusters" })).find(({ value }) => owned.some(({ id }) => id === value));
  const present = cluster?.detail;
  if (version === present) return [];
  const query: CatalogQuery = present
    ? { list: "ackUpgrades", params: { clusterType, version: present } }
    : { list: "ackVersions", params: { clusterType } };
  const values = (await catalog.list(query)).map(({ value }) => value);
  if (values.includes(version)) return present ? checkSkew(cluster.value, present, version, catalog) : [];
  if (!present) return [{ path: "version", code: "notOffered", params: { value: version } }];
  if (minorOf(version) < minorOf(present))
    return [{ path: "version", code: "versionBehind", params: { present } }];
  const params = { present, count: values.length, values: values.join(", ") };
  return [{ path: "version", code: "upgradeStep", params }];
}

/** Unless it is told otherwise, the provider has ACK upgrade the nodes too. A dedicated cluster cannot be told. */
export function upgradedTo({ kind }: Draft, version: string): Draft {
  return { version, ...(kind !== "dedicated" && { upgradePolicy: { controlPlaneOnly: true } }) };
}
