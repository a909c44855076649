import type { PodConsent } from "@/lib/clouds/controls";

type Draining = PodConsent & { timeoutMinutes: number };

/** These node actions can need an approval, so they are stored as they were asked for. */
export type NodeRequest =
  | { kind: "add"; queue?: string; count: number; buySubscription: boolean }
  | ({ kind: "remove"; nodeId: string; endJobs: boolean } & Draining)
  | ({ kind: "roll"; batchSize: number; all: boolean; graceSeconds: number } & Draining)
  | { kind: "detach"; nodeId: string; terminate: boolean };

/** The approver is shown this summary, and the approval covers no more. */
export interface NodeSummary {
  count: number;
  /** This names the node to remove, or the queue to add to. */
  name?: string;
  /** The action ends the jobs with these numbers. */
  jobs: string[];
  /** The cost is absent where it stays the same or is unknown. */
  cost?: { currency: string; hourly: string; upfront: string };
}
