import type { PodConsent } from "@/lib/clouds/controls";
import type { FollowingBounds } from "@/lib/provisioning/core/following";

type Draining = PodConsent & { timeoutMinutes: number };

export interface Rolling extends Draining {
  batchSize: number;
  /** A batch's replacements start before it is drained. */
  surge: boolean;
  /** A batch may be all of the pool's nodes. */
  wholePool: boolean;
}

/** These node actions can need an approval, so they are stored as they were asked for. */
export type NodeRequest =
  | { kind: "add"; queue?: string; count: number; buySubscription: boolean }
  | ({ kind: "remove"; nodeId: string; endJobs: boolean } & Draining)
  | ({ kind: "roll"; all: boolean; graceSeconds: number; buySubscription?: boolean } & Rolling)
  | ({ kind: "upgrade"; version: string; inPlace: boolean } & Rolling)
  | ({
      kind: "follow";
      tolerance: number;
      instanceTypes: string[];
      zones: string[];
      maxMonthly?: number;
    } & Draining)
  | { kind: "detach"; nodeId: string; terminate: boolean };

/** The approver is shown this summary, and the approval covers no more. */
export interface NodeSummary {
  count: number;
  /** This names the node to remove, the queue to add to, or the version to upgrade to. */
  name?: string;
  /** The action ends the jobs with these numbers. */
  jobs: string[];
  /** The cost is absent where it stays the same or is unknown. */
  cost?: { currency: string; hourly: string; upfront: string };
  /** The advisor may move the fleet within these. */
  bounds?: FollowingBounds;
}
