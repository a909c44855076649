import { subHours } from "date-fns";

const WARN_HOURS_BEFORE = [72, 24, 1];

/** The columns for an expiry, with the next moment at which its timer has something to do. */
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
