import { addHours, subHours } from "date-fns";

const WARN_HOURS_BEFORE = [72, 24, 1];
/** An expiry that was held off acts no sooner than this after its warning. */
export const GRACE_DAYS = 1;

/** Gives the columns for an expiry, with the next moment at which its timer has something to do. */
export function expiring(
  expiresAt: Date | null,
  now = new Date(),
): Record<"expiresAt" | "expiryDueAt", Date | null> {
  return {
    expiresAt,
    expiryDueAt:
      expiresAt &&
      (WARN_HOURS_BEFORE.map((hours) => subHours(expiresAt, hours)).find((time) => time > now) ?? expiresAt),
  };
}

/** A day is 24 hours, whatever the server's clocks do. */
export function daysFromNow(days: number): Date {
  return addHours(new Date(), days * 24);
}
