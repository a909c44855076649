import { TZDate } from "@date-fns/tz";
import { getISODay } from "date-fns";
import { attempt, range, sortBy } from "es-toolkit";
import * as z from "zod";
import { typedNumber, TypedText } from "@/lib/platform/input";

function isTimeZone(timeZone: string): boolean {
  return attempt(() => new Intl.DateTimeFormat("en", { timeZone }))[0] === null;
}

const Entry = z.object({
  /** Monday is 1. */
  days: z.array(z.int().min(1).max(7)).min(1).max(7),
  time: TypedText.overwrite((typed) => typed.replace(/^\d:/, "0$&")).regex(
    /^([01]\d|2[0-3]):[0-5]\d$/,
    "timeOfDay",
  ),
  /** The keys come from `sizeKey`. */
  sizes: z.record(z.string(), typedNumber(z.int().min(0))),
});

export const Weekly = z.object({
  timeZone: TypedText.max(64).refine(isTimeZone, "timeZone"),
  entries: z.array(Entry).max(14),
});
export type Weekly = z.infer<typeof Weekly>;
export type WeeklyEntry = z.infer<typeof Entry>;

/** Lists each entry's times within eight days of now, in order. A time that the clocks skip comes an hour late. */
export function occurrences({ timeZone, entries }: Weekly, now: Date): { at: Date; entry: WeeklyEntry }[] {
  const today = new TZDate(now, timeZone);
  const all = range(-8, 9).flatMap((offset) =>
    entries.flatMap((entry) => {
      const [hours = 0, minutes = 0] = entry.time.split(":").map(Number);
      const local = new TZDate(
        today.getFullYear(),
        today.getMonth(),
        today.getDate() + offset,
        hours,
        minutes,
        timeZone,
      );
      return entry.days.includes(getISODay(local)) ? [{ at: new Date(+local), entry }] : [];
    }),
  );
  return sortBy(all, [({ at }) => +at]);
}

export function nextAfter(weekly: Weekly, now: Date): Date | null {
  return occurrences(weekly, now).find(({ at }) => at > now)?.at ?? null;
}

export interface Schedule extends Weekly {
  setBy: string;
  /** An admin set the schedule, so its runs need no approval. */
  approved: boolean;
  /** The schedule was set for this revision, and its approval does not cover dearer machines. */
  revision: number;
}
