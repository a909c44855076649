import { compact } from "es-toolkit";
import * as z from "zod";
import { ONCE, pathSafe } from "../calls";
import type { CloudTask } from "../controls";
import type { Upgrades } from "../writer";
import type { AlibabaApi } from "./api";
import { sdks } from "./sdks";

/** The SDK leaves an item's members open. These are the ones that ACK's other checks have. */
const CheckItem = z.object({ name: z.string(), level: z.string(), message: z.string() }).partial();

export async function upgradeCheckOf(
  api: AlibabaApi,
  clusterId: string,
  checkId: string,
): Promise<CloudTask> {
  const check = await api.call(sdks.cs, (cs) => cs.getClusterCheck(clusterId, pathSafe(checkId)));
  const faults = Object.values(check?.checkItems ?? {})
    .flat()
    .flatMap((item) => CheckItem.safeParse(item).data ?? [])
    .filter(({ level }) => level?.toLowerCase() === "error")
    .map(({ name, message }) => compact([name, message]).join(": "));
  if (check?.status !== "Succeeded" && check?.status !== "Failed") return { state: "running" };
  const passed = check.status === "Succeeded" && faults.length === 0;
  return { state: passed ? "succeeded" : "failed", message: faults.join("; ") || check.message };
}

export function ackUpgrades(api: AlibabaApi, clusterId: string): Upgrades {
  return {
    async startCheck() {
      const request = new sdks.cs.RunClusterCheckRequest({ type: "ClusterUpgrade" });
      return (await api.call(sdks.cs, (cs) => cs.runClusterCheck(clusterId, request)))?.checkId;
    },
    async upgradePool(poolId, kubernetesVersion) {
      // ACK would otherwise take ten nodes at a time, which can be the whole pool.
      const rollingPolicy = new sdks.cs.UpgradeClusterNodepoolRequestRollingPolicy({
        maxParallelism: 1,
        pausePolicy: "NotPause",
      });
      const request = new sdks.cs.UpgradeClusterNodepoolRequest({
        kubernetesVersion,
        rollingPolicy,
        useReplace: false,
      });
      const body = await api.call(
        sdks.cs,
        (cs) => cs.upgradeClusterNodepool(clusterId, pathSafe(poolId), request),
        ONCE,
      );
      return body?.taskId;
    },
  };
}
