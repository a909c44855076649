import type { Sizes } from "./sizes";

/** Maps each timer to the column that holds its next time. */
export const DUE_AT = {
  expiry: "expiryDueAt",
  schedule: "scheduleDueAt",
  scaleBack: "scaleBackDueAt",
} as const;
export type Timer = keyof typeof DUE_AT;
export const TIMERS: Timer[] = ["expiry", "schedule", "scaleBack"];

/** A restore can hold these until a person has looked at them. */
export type HeldTimer = Timer | "budget";

/** Slipway is to put these sizes back later. */
export interface FormerSizes {
  sizes: Sizes;
  /** The sizes were cleared with this revision. Putting them into a dearer one is judged like any change. */
  revision: number;
}

export interface ScaleBack extends FormerSizes {
  setBy: string;
  /** Going back would delete storage, so it waits for a person. */
  waits?: boolean;
  /** The first try has passed, so the due time is that of the next try. */
  overdue?: boolean;
}
