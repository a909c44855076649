import type { Context } from "@/lib/identity/core/context";
import type { Operation } from "@/lib/identity/core/operation";
import { AppError, found } from "@/lib/platform/errors";
import * as operations from "./operations";

export type OperationName = keyof typeof operations;
/** An operation with such a name changes nothing. */
export type ReadName = Extract<
  OperationName,
  `${"get" | "list" | "count" | "check" | "quote" | "read" | "assess"}${string}`
>;
export type InputOf<Name extends OperationName> = Parameters<(typeof operations)[Name]>[1];
export type OutputOf<Name extends OperationName> =
  (typeof operations)[Name] extends Operation<never, infer Output> ? Output : never;

const OPERATIONS = new Map<string, Operation<never, unknown>>(Object.entries(operations));

/** Finds the operation that a browser asked for. `teamId` is the team that its page shows. */
export function operationNamed(
  { actor }: Context,
  name: string,
  teamId: string | null,
): Operation<never, unknown> {
  // When a person leaves a team, their sign-in moves to another. A form that is still open must not act on that team.
  if (teamId && teamId !== actor.teamId) throw new AppError("teamChanged");
  return found(OPERATIONS.get(name));
}
