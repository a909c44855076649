import { millisecondsInWeek } from "date-fns/constants";
import { isEqual, range, sortBy, uniqWith } from "es-toolkit";
import type { Sizes } from "./sizes";
import type { ScaleBack } from "./timers";
import { occurrences, type Weekly } from "./weekly";

/** Sizes are taken to stay as they are beyond this time. */
const LOOK_AHEAD_MS = 520 * millisecondsInWeek;

export interface SizeTimers {
  schedule: Weekly | null;
  scaleBack: Pick<ScaleBack, "sizes"> | null;
  scaleBackDueAt: Date | null;
}

/** Each entry holds from its time, in milliseconds, until the next. The coming week stands for all later ones. */
export function sizesOverTime(
  present: Sizes,
  { schedule, scaleBack, scaleBackDueAt }: SizeTimers,
  now: Date,
  until: Date,
): { at: number; sizes: Sizes }[] {
  const end = Math.min(+until, +now + LOOK_AHEAD_MS);
  const comingWeek = (schedule ? occurrences(schedule, now) : []).filter(
    ({ at }) => at > now && +at <= +now + millisecondsInWeek,
  );
  const changes = range(Math.max(0, Math.ceil((end - +now) / millisecondsInWeek))).flatMap((week) =>
    comingWeek.map(({ at, entry }) => ({ at: +at + week * millisecondsInWeek, sizes: entry.sizes })),
  );
  if (scaleBack && scaleBackDueAt)
    changes.push({ at: Math.max(+scaleBackDueAt, +now), sizes: scaleBack.sizes });

  let sizes = present;
  const later = sortBy(changes, ["at"])
    .filter(({ at }) => at < end)
    .map((change) => ({ at: change.at, sizes: (sizes = { ...sizes, ...change.sizes }) }));
  return [{ at: +now, sizes: present }, ...later];
}

/** Lists every set of sizes that the timers lead to, beginning with the present one. */
export function sizesAhead(present: Sizes, timers: SizeTimers, now: Date): Sizes[] {
  // An entry can leave sizes as the one before it set them, so only the second week repeats.
  const until = new Date(Math.max(+now, Number(timers.scaleBackDueAt)) + 2 * millisecondsInWeek);
  return uniqWith(
    sizesOverTime(present, timers, now, until).map(({ sizes }) => sizes),
    isEqual,
  );
}
