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
