import type { Sizes } from "./sizes";

/** Each of a deployment's timers, with the column that holds its next time. */
export const DUE_AT = {
  expiry: "expiryDueAt",
  schedule: "scheduleDueAt",
  scaleBack: "scaleBackDueAt",
} as const;
export type Timer = keyof typeof DUE_AT;
export const TIMERS: Timer[] = ["expiry", "schedule", "scaleBack"];

/** What a restore can hold until a person has looked at it. */
export type HeldTimer = Timer | "budget";

/** Sizes that Slipway is to put back. */
export interface FormerSizes {
  sizes: Sizes;
  /** The revision with which they were cleared. Putting them into a dearer one is judged like any change. */
  revision: number;
}

export interface ScaleBack extends FormerSizes {
  setBy: string;
  /** Going back would delete storage, so it waits for a person. */
  waits?: boolean;
  /** Its time has come, so the time that it is due is that of the next try. */
  overdue?: boolean;
}
