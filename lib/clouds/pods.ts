import type { V1Pod } from "@kubernetes/client-node";
import { differenceInSeconds } from "date-fns";
import type { PodConsent, PodsAtRisk } from "./controls";

// How a drain tells pods apart. The rules are those of `kubectl drain`.

/** After its grace period, a pod on a dead node gets this much longer. */
const DEAD_NODE_SECONDS = 60;

export function nameOf({ metadata }: V1Pod): string {
  return `${metadata?.namespace}/${metadata?.name}`;
}

export function controllerOf({ metadata }: V1Pod): { kind: string; uid: string } | undefined {
  return metadata?.ownerReferences?.find(({ controller }) => controller);
}

export function isTerminating({ metadata }: V1Pod): boolean {
  return Boolean(metadata?.deletionTimestamp);
}

/** A drain skips a DaemonSet's pod, which would come back at once, and a static pod, which the node owns. */
export function isMovable(pod: V1Pod): boolean {
  return (
    controllerOf(pod)?.kind !== "DaemonSet" && !pod.metadata?.annotations?.["kubernetes.io/config.mirror"]
  );
}

/** Only its kubelet can report that a pod has ended, so on a dead node it stays terminating for ever. */
export function isOverdue({ metadata }: V1Pod, now: Date): boolean {
  return differenceInSeconds(now, metadata?.deletionTimestamp ?? now) > DEAD_NODE_SECONDS;
}

export function podsAtRisk(pods: V1Pod[]): PodsAtRisk {
  const evicted = pods.filter((pod) => isMovable(pod) && !isTerminating(pod));
  return {
    unmanaged: evicted.filter((pod) => !controllerOf(pod)).map(nameOf),
    localData: evicted.filter(({ spec }) => spec?.volumes?.some(({ emptyDir }) => emptyDir)).map(nameOf),
  };
}

export function withoutConsent({ unmanaged, localData }: PodsAtRisk, consent: PodConsent): PodsAtRisk {
  return {
    unmanaged: consent.deleteUnmanagedPods ? [] : unmanaged,
    localData: consent.deleteLocalData ? [] : localData,
  };
}
