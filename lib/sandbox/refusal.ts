/** A cloud's way of saying no. */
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

export function refuseIf(condition: unknown, code: string, message: string): void {
  if (condition) throw new Refusal(code, message);
}
