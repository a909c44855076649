import type { StepOperation, PlanStep, RunEvent } from "@/lib/engine/types";

export interface Progress {
  state: "waiting" | "started" | "done" | "failed" | "halfway" | "skipped" | "unconfirmed";
  operation?: StepOperation;
  from?: string;
  to?: string;
}

export interface RunEnd {
  at: string;
  interrupted: boolean;
}

/** Where one planned step stands, from the events so far. A replacement is two operations. */
export function progressOf(
  { name, type, action }: PlanStep,
  events: RunEvent[],
  end: RunEnd | undefined,
): Progress {
  const own = events.flatMap((event) =>
    event.type === "step" && event.resource.name === name && event.resource.type === type ? [event] : [],
  );
  const last = own.at(-1);
  // An engine that was killed may have gone further than its events say.
  if (!last) return { state: !end ? "waiting" : end.interrupted ? "unconfirmed" : "skipped" };
  const span = { operation: last.operation, from: own[0]?.at };
  if (last.state === "started")
    return end ? { ...span, state: "unconfirmed", to: end.at } : { ...span, state: "started" };
  const halfway =
    action === "replace" && last.state === "done" && new Set(own.map(({ operation }) => operation)).size < 2;
  return { ...span, state: halfway ? "halfway" : last.state, to: last.at };
}
