import { isKeyOf } from "@/lib/platform/json";

export type RunKind = "deploy" | "destroy" | "import" | "recover";

/** A run is planned, confirmed, then applied. Each phase has worker slots of its own. */
export type RunPhase = "plan" | "apply";

interface RunState {
  stage: "queued" | "working" | "waiting" | "finished";
  phase?: RunPhase;
  next: readonly RunStatus[];
  retryable?: boolean;
}

const OUTCOMES = ["succeeded", "failed", "cancelled", "interrupted"] as const;

/** This lists the states that a run can move to from each state. A test checks the docs' diagram against it. */
const TABLE = {
  planQueued: { stage: "queued", phase: "plan", next: ["planning", "cancelled"] },
  planning: { stage: "working", phase: "plan", next: ["planned", ...OUTCOMES] },
  planned: { stage: "waiting", next: ["applyQueued", "discarded"] },
  applyQueued: { stage: "queued", phase: "apply", next: ["applying", "cancelled"] },
  applying: { stage: "working", phase: "apply", next: OUTCOMES },
  succeeded: { stage: "finished", next: [] },
  failed: { stage: "finished", next: [], retryable: true },
  cancelled: { stage: "finished", next: [], retryable: true },
  interrupted: { stage: "finished", next: [], retryable: true },
  discarded: { stage: "finished", next: [] },
} as const;

export type RunStatus = keyof typeof TABLE;
export const RUN_STATES: Record<RunStatus, RunState> = TABLE;
const RUN_STATUSES = Object.keys(TABLE).filter((name) => isKeyOf(TABLE, name));

export function statusesWhere({ stage, phase }: Partial<RunState>): RunStatus[] {
  return RUN_STATUSES.filter((status) => {
    const state = RUN_STATES[status];
    return (!stage || state.stage === stage) && (!phase || state.phase === phase);
  });
}

export const QUEUED = statusesWhere({ stage: "queued" });
export const WORKING = statusesWhere({ stage: "working" });
/** A run has these statuses from its confirmation until it ends. */
export const CONFIRMED = statusesWhere({ phase: "apply" });

export function canMove(from: RunStatus, to: RunStatus): boolean {
  return RUN_STATES[from].next.includes(to);
}

/** A worker has the run, or is about to. */
export function isBusy(status: RunStatus): boolean {
  return RUN_STATES[status].phase !== undefined;
}
