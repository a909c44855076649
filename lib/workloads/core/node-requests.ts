import type { PodConsent } from "@/lib/clouds/controls";

type Draining = PodConsent & { timeoutMinutes: number };

/** The node actions that can need an approval, as they were asked for. */
export type NodeRequest =
  | { kind: "add"; queue?: string; count: number; buySubscription: boolean }
  | ({ kind: "remove"; nodeId: string; endJobs: boolean } & Draining)
  | ({ kind: "roll"; batchSize: number; all: boolean; graceSeconds: number } & Draining)
  | { kind: "detach"; nodeId: string; terminate: boolean };

/** What an approver is shown, and all that their approval covers. */
export interface NodeSummary {
  count: number;
  /** The node that it removes, or the queue that it adds to. */
  name?: string;
  /** The numbers of the jobs that it ends. */
  jobs: string[];
  /** By the hour, and at once. Absent where the cost stays, or is unknown. */
  cost?: { currency: string; hourly: string; upfront: string };
}
