import type { RunEvent } from "@/lib/engine/types";

export interface LogLine {
  /** From 1. */
  number: number;
  text: string;
  at: string;
}

/** Lines and steps share one numbering, so a line's event is found by stepping over the steps before it. */
export function seqOfLine(number: number, stepSeqs: number[]): number {
  return stepSeqs.reduce((seq, step) => (step <= seq ? seq + 1 : seq), number);
}

export function linesAmong(events: RunEvent[]): LogLine[] {
  return events
    .filter((event) => event.type === "log")
    .map(({ text, at }, index) => ({ number: index + 1, text, at }));
}
