import type { Services } from "@/lib/context";
import { isAppError, type Problem } from "@/lib/errors";

export function services(): Services {
  if (!globalThis.slipwayServices)
    throw new Error("Start Slipway with `npm start`, not with Next's own command");
  return globalThis.slipwayServices;
}

/** An unexpected error is logged, and the browser learns only that there was one. */
export function toProblem(error: unknown): Problem {
  if (isAppError(error)) return error.problem;
  services().log.error({ err: error }, "A request failed unexpectedly");
  return { code: "unexpected" };
}
