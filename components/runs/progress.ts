import type { Action, PlanStep, Preparation, RunEvent, StepOperation } from "@/lib/engine/types";

export interface Progress {
  state: "waiting" | "started" | "done" | "failed" | "halfway" | "skipped" | "undone" | "unconfirmed";
  operation?: StepOperation;
  from?: string;
  to?: string;
}

export interface RunEnd {
  at: string;
  interrupted: boolean;
}

/** A step of the plan, or the preparation of one. */
export interface Row extends Pick<PlanStep, "name" | "type" | "id"> {
  action: Action | Preparation;
}

export function rowsOf(steps: PlanStep[]): Row[] {
  return steps
    .filter(({ action }) => action !== "same")
    .flatMap((step) => (step.preparation ? [{ ...step, action: step.preparation }, step] : step));
}

function isPreparation(word: Action | StepOperation): boolean {
  return word === "empty" || word === "uninstall";
}

/** Where one row stands, from the events so far. A replacement is two operations. */
export function progressOf(
  { name, type, action }: Row,
  events: RunEvent[],
  end: RunEnd | undefined,
): Progress {
  const own = events.flatMap((event) =>
    event.type === "step" &&
    event.resource.name === name &&
    event.resource.type === type &&
    isPreparation(event.operation) === isPreparation(action)
      ? [event]
      : [],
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
