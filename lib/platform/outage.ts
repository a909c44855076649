const DATABASE_LOST =
  /ECONNREFUSED|ECONNRESET|ETIMEDOUT|EHOSTUNREACH|ENOTFOUND|EAI_AGAIN|EPIPE|\b57P0[123]\b|Connection terminated|timeout exceeded when trying to connect|Query read timeout|not queryable/;
const DISK_FULL = /ENOSPC|\b53100\b|No space left on device/i;

/** Recognises a lost database or a full disk, which an operator can fix, as opposed to a fault in Slipway's code. */
export function outageOf(error: unknown): "databaseLost" | "diskFull" | undefined {
  if (!(error instanceof Error)) return undefined;
  // Only the cause is read, because a failed query's own message quotes its parameters, which are users' text.
  if (error.cause) return outageOf(error.cause);
  const text = `${"code" in error ? error.code : ""} ${error.message}`;
  return DISK_FULL.test(text) ? "diskFull" : DATABASE_LOST.test(text) ? "databaseLost" : undefined;
}
