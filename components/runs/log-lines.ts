import type { NumberedEvent } from "@/lib/provisioning/runs/events";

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

export function linesAmong(events: NumberedEvent[]): LogLine[] {
  return events
    .flatMap(({ event }) => (event.type === "log" ? [event] : []))
    .map(({ text, at }, index) => ({ number: index + 1, text, at }));
}
