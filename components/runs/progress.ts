import type { Operation, PlanStep, RunEvent } from "@/lib/engine/types";

export interface Progress {
  state: "waiting" | "started" | "done" | "failed" | "halfway" | "skipped" | "unconfirmed";
  operation?: Operation;
  from?: string;
  to?: string;
}

/** Where one planned step stands, from the events so far. A replacement is two operations. */
export function progressOf(
  { name, type, action }: PlanStep,
  events: RunEvent[],
  runEndedAt: string | undefined,
): Progress {
  const own = events.flatMap((event) =>
    event.type === "step" && event.resource.name === name && event.resource.type === type ? [event] : [],
  );
  const last = own.at(-1);
  if (!last) return { state: runEndedAt ? "skipped" : "waiting" };
  const span = { operation: last.operation, from: own[0]?.at };
  if (last.state === "started")
    return runEndedAt ? { ...span, state: "unconfirmed", to: runEndedAt } : { ...span, state: "started" };
  const halfway =
    action === "replace" && last.state === "done" && new Set(own.map(({ operation }) => operation)).size < 2;
  return { ...span, state: halfway ? "halfway" : last.state, to: last.at };
}
