import { setTimeout as sleep } from "node:timers/promises";
import { chunk, range } from "es-toolkit";
import pRetry from "p-retry";
import { cloudError, onCloudCode } from "../calls";
import { NODES_PER_ORDER } from "../controls";
import type { Progress, ResourceToDelete } from "../writer";
import type { AlibabaApi } from "./api";
import { type EhpcApi, ehpcApi } from "./ehpc-api";
import { Succeeded } from "./ehpc-jobs";
import { computeNodesOf } from "./ehpc-v2";
import { orderEhpcV2Nodes } from "./ehpc-v2-order";

const POLL_MS = 5000;
const WAIT_MINUTES = 20;

/** A queue is restored after a failed run, and the cause of that failure may last a moment longer. */
function withRetries<T>(call: () => Promise<T>): Promise<T> {
  return pRetry(call, { retries: 4 });
}

function isActive({ Status }: { Status?: string }): boolean {
  return Status !== "releasing";
}

async function setScaling(
  call: EhpcApi,
  QueueName: string,
  MinCount: number,
  EnableScaleOut: boolean,
): Promise<void> {
  await call("UpdateQueue", { Queue: JSON.stringify({ QueueName, MinCount, EnableScaleOut }) }, Succeeded);
}

/**
 * Undoes `emptyQueue`. The autoscaler brings the queue back to its minimum. The other nodes are ordered,
 * unless the autoscaler would release them as idle.
 */
export async function restoreQueue(
  api: AlibabaApi,
  { id, inputs }: ResourceToDelete,
  nodesBefore: number,
): Promise<void> {
  const [clusterId = "", QueueName = ""] = id.split(":");
  const call = ehpcApi(api, "v2", clusterId);
  const minimum = Number(inputs.minCount ?? 0);
  await withRetries(() => setScaling(call, QueueName, minimum, inputs.enableScaleOut === true));
  if (inputs.enableScaleIn === true) return;

  const nodes = await withRetries(() => computeNodesOf(call, QueueName));
  const missing = nodesBefore - Math.max(minimum, nodes.filter(isActive).length);
  if (missing <= 0) return;
  const order = await withRetries(() => orderEhpcV2Nodes(call, QueueName));
  // E-HPC releases no subscription node, so there is none to buy again.
  if (order.term) return;
  // An order is not tried again, since one that seemed to fail may have been placed.
  for (const { length } of chunk(range(missing), NODES_PER_ORDER)) await order.place(length);
}

/** `DeleteQueues` refuses a queue that has nodes. `id` is the provider's, `cluster:queue`. */
export async function emptyQueue(
  api: AlibabaApi,
  { id }: ResourceToDelete,
  { signal, log, begin }: Progress,
): Promise<void> {
  const [clusterId = "", QueueName = ""] = id.split(":");
  const call = ehpcApi(api, "v2", clusterId);
  // The provider takes these two codes to mean that the cluster or the queue is gone.
  const nodes = (): ReturnType<typeof computeNodesOf> =>
    computeNodesOf(call, QueueName).catch(onCloudCode(["ClusterNotFound", "InvalidParams"], []));
  const before = await nodes();
  if (before.length === 0) return;

  await begin(before.filter(isActive).length);
  log(`Releasing the nodes of the queue ${QueueName}…`);
  // Scaling is turned off first, or the autoscaler would replace the released nodes.
  await setScaling(call, QueueName, 0, false);
  const released = new Set<string>();
  const deadline = Date.now() + WAIT_MINUTES * 60_000;
  for (let left = await nodes(); left.length > 0; left = await nodes()) {
    signal.throwIfAborted();
    if (Date.now() > deadline)
      throw cloudError({
        code: "QueueNotEmpty",
        message: `After ${WAIT_MINUTES} minutes, these nodes are left: ${left.map(({ Id, Hostname }) => Hostname ?? Id).join(", ")}.`,
      });
    const toRelease = left.filter((node) => isActive(node) && !released.has(node.Id)).map(({ Id }) => Id);
    for (const ids of chunk(toRelease, 100))
      await call("DeleteNodes", { InstanceIds: JSON.stringify(ids) }, Succeeded);
    for (const one of toRelease) released.add(one);
    if (toRelease.length === 0) await sleep(POLL_MS, undefined, { signal });
  }
}
