import type { Services } from "@/lib/identity/core/context";
import { isAppError, type Problem } from "@/lib/platform/errors";
import { outageOf } from "@/lib/platform/outage";

export function services(): Services {
  if (!globalThis.slipwayServices)
    throw new Error("Start Slipway with `npm start`, not with Next's own command");
  return globalThis.slipwayServices;
}

/** An unexpected error is logged, and the browser learns only that there was one. */
export function toProblem(error: unknown): Problem {
  if (isAppError(error)) return error.problem;
  const outage = outageOf(error);
  services().log.error(
    { err: error },
    outage ? "A request could not be served" : "A request failed unexpectedly",
  );
  return { code: outage ?? "unexpected" };
}
