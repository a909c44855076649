import { setTimeout as sleep } from "node:timers/promises";
import { chunk, range } from "es-toolkit";
import pRetry from "p-retry";
import { cloudError, onCloudCode } from "../calls";
import type { Progress, ResourceToDelete } from "../writer";
import type { AlibabaApi } from "./api";
import { type EhpcApi, ehpcApi } from "./ehpc-api";
import { Done } from "./ehpc-jobs";
import { computeNodesOf } from "./ehpc-v2";
import { orderEhpcV2Nodes } from "./ehpc-v2-order";

const POLL_MS = 5000;
const WAIT_MINUTES = 20;
const NODES_PER_ORDER = 99;

/** What broke the run is likely to last a moment longer. */
function persistently<T>(call: () => Promise<T>): Promise<T> {
  return pRetry(call, { retries: 4 });
}

function isStaying({ Status }: { Status?: string }): boolean {
  return Status !== "releasing";
}

async function setScaling(
  call: EhpcApi,
  QueueName: string,
  MinCount: number,
  EnableScaleOut: boolean,
): Promise<void> {
  await call("UpdateQueue", { Queue: JSON.stringify({ QueueName, MinCount, EnableScaleOut }) }, Done);
}

/** Its autoscaler starts the nodes up to its minimum again. The others are ordered, unless it would release them as idle. */
export async function restoreQueue(
  api: AlibabaApi,
  { id, inputs }: ResourceToDelete,
  nodesBefore: number,
): Promise<void> {
  const [clusterId = "", QueueName = ""] = id.split(":");
  const call = ehpcApi(api, "v2", clusterId);
  const minimum = Number(inputs.minCount ?? 0);
  await persistently(() => setScaling(call, QueueName, minimum, inputs.enableScaleOut === true));
  if (inputs.enableScaleIn === true) return;

  const nodes = await persistently(() => computeNodesOf(call, QueueName));
  const missing = nodesBefore - Math.max(minimum, nodes.filter(isStaying).length);
  if (missing <= 0) return;
  const order = await persistently(() => orderEhpcV2Nodes(call, QueueName));
  // The cloud releases no subscription, so buying one would restore nothing.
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

  await begin(before.filter(isStaying).length);
  log(`Releasing the nodes of the queue ${QueueName}…`);
  // Otherwise the autoscaler would bring them back.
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
    const fresh = left.filter((node) => isStaying(node) && !released.has(node.Id)).map(({ Id }) => Id);
    for (const ids of chunk(fresh, 100))
      await call("DeleteNodes", { InstanceIds: JSON.stringify(ids) }, Done);
    for (const one of fresh) released.add(one);
    if (fresh.length === 0) await sleep(POLL_MS, undefined, { signal });
  }
}
