import { type DayRange, shiftDay } from "@/lib/platform/calendar";

export const DIMENSIONS = [
  "deployment",
  "blueprint",
  "owner",
  "account",
  "costCentre",
  "queue",
  "product",
  "billing",
  "tag",
] as const;
export type Dimension = (typeof DIMENSIONS)[number];

/** A group is one row of a breakdown. A null key is spend that matches no deployment, or lacks the tag. */
export interface SpendGroup {
  key: string | null;
  label: string | null;
  billed: string;
  /** The estimate is null if no node had a price. */
  estimate: string | null;
}

const USUAL_DAYS = 30;

/** The costs page opens with this range. */
export function usualRange(today: string): DayRange {
  return { from: shiftDay(today, 1 - USUAL_DAYS), to: today };
}
