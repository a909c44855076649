import { isSpot } from "@/lib/clouds/billing";
import { type JsonObject, objectOrEmpty, objectsIn } from "@/lib/platform/json";

function unprotected(machine: JsonObject): JsonObject {
  return isSpot(machine.spotStrategy) ? { duration: 0, ...machine } : machine;
}

/** In version 1, a spot node without a `duration` had no protection period. It now gets an hour. */
function stateProtection(spec: JsonObject): JsonObject {
  const queues = objectsIn(spec.queues).map((queue) =>
    queue.computeNodes ? { ...queue, computeNodes: objectsIn(queue.computeNodes).map(unprotected) } : queue,
  );
  return {
    ...spec,
    ...(spec.managerNode ? { managerNode: unprotected(objectOrEmpty(spec.managerNode)) } : {}),
    ...(spec.queues ? { queues } : {}),
  };
}

export const migrations = [stateProtection];
