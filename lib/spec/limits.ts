import type * as z from "zod";

/** Parses by type alone, because a limit that is tightened later must not lock a stored spec's deployment. */
export const WITHOUT_LIMITS: z.core.ParseContextInternal<z.core.$ZodIssue> = { skipChecks: true };
