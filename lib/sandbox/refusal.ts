import type { JsonObject } from "@/lib/platform/json";

/** An error that a cloud's API answers with. */
export class Refusal extends Error {
  readonly requestId = crypto.randomUUID().toUpperCase();

  constructor(
    readonly code: string,
    message: string,
    readonly status = 400,
  ) {
    super(message);
  }
}

export function refuseIf(condition: unknown, code: string, message: string, status?: number): void {
  if (condition) throw new Refusal(code, message, status);
}

/** Refuses a call for something that does not exist, as in `find(…) ?? notFound(…)`. */
export function notFound(code: string, subject: string): never {
  throw new Refusal(code, `The ${subject} does not exist.`, 404);
}

/** A creation that failed after the cloud had given it an id. The provider reports both. */
export class HalfMade extends Error {
  constructor(
    message: string,
    readonly id: string,
    readonly state: JsonObject,
  ) {
    super(message);
  }
}
