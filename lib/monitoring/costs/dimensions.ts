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

/** One row of a breakdown. A null key is spend that matches no deployment, or lacks the tag. */
export interface SpendGroup {
  key: string | null;
  label: string | null;
  billed: string;
  /** Null where no node had a price. */
  estimate: string | null;
}

const USUAL_DAYS = 30;

/** What the costs page opens with. */
export function usualRange(today: string): DayRange {
  return { from: shiftDay(today, 1 - USUAL_DAYS), to: today };
}
