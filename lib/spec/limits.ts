import type * as z from "zod";

/**
 * Parses by type alone. A stored spec was held against the limits of its own day,
 * and a limit that is tightened later must not lock its deployment.
 */
export const WITHOUT_LIMITS: z.core.ParseContextInternal<z.core.$ZodIssue> = { skipChecks: true };
