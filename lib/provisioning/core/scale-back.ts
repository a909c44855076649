import { Moment } from "@/lib/platform/input";
import type { Sizes } from "./sizes";

export const Until = Moment.refine((time) => Date.parse(time) > Date.now(), "inThePast").describe(
  "When the sizes that this changes go back by themselves",
);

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
