import { setTimeout as sleep } from "node:timers/promises";
import { chunk } from "es-toolkit";
import { cloudError, hasCloudCode } from "../calls";
import type { Progress, ResourceToDelete } from "../writer";
import type { AlibabaApi } from "./api";
import { Done } from "./ehpc-jobs";
import { callEhpc, computeNodesOf } from "./ehpc-v2";

const POLL_MS = 5000;
const WAIT_MINUTES = 20;

async function setScaling(
  api: AlibabaApi,
  id: string,
  MinCount: number,
  EnableScaleOut: boolean,
): Promise<void> {
  const [ClusterId = "", QueueName] = id.split(":");
  await callEhpc(
    api,
    "UpdateQueue",
    { ClusterId, Queue: JSON.stringify({ QueueName, MinCount, EnableScaleOut }) },
    Done,
  );
}

/** Its autoscaler then starts the nodes up to its minimum again. */
export function restoreQueue(api: AlibabaApi, { id, inputs }: ResourceToDelete): Promise<void> {
  return setScaling(api, id, Number(inputs.minCount ?? 0), inputs.enableScaleOut === true);
}

/** `DeleteQueues` refuses a queue that has nodes. `id` is the provider's, `cluster:queue`. */
export async function emptyQueue(
  api: AlibabaApi,
  { id }: ResourceToDelete,
  { signal, log, begin }: Progress,
): Promise<void> {
  const [ClusterId = "", QueueName = ""] = id.split(":");
  // The provider takes these two codes to mean that the cluster or the queue is gone.
  const nodes = (): ReturnType<typeof computeNodesOf> =>
    computeNodesOf(api, ClusterId, QueueName).catch((error) => {
      if (hasCloudCode(error, "ClusterNotFound", "InvalidParams")) return [];
      throw error;
    });
  if ((await nodes()).length === 0) return;

  await begin();
  log(`Releasing the nodes of the queue ${QueueName}…`);
  // Otherwise the autoscaler would bring them back.
  await setScaling(api, id, 0, false);
  const released = new Set<string>();
  const deadline = Date.now() + WAIT_MINUTES * 60_000;
  for (let left = await nodes(); left.length > 0; left = await nodes()) {
    signal.throwIfAborted();
    if (Date.now() > deadline)
      throw cloudError({
        code: "QueueNotEmpty",
        message: `After ${WAIT_MINUTES} minutes, these nodes are left: ${left.map(({ Id, Hostname }) => Hostname ?? Id).join(", ")}.`,
      });
    const fresh = left
      .filter(({ Id, Status }) => !released.has(Id) && Status !== "releasing")
      .map(({ Id }) => Id);
    for (const ids of chunk(fresh, 100))
      await callEhpc(api, "DeleteNodes", { ClusterId, InstanceIds: JSON.stringify(ids) }, Done);
    for (const one of fresh) released.add(one);
    if (fresh.length === 0) await sleep(POLL_MS, undefined, { signal });
  }
}
