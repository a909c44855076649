import type { Context } from "@/lib/identity/core/context";
import type { Operation } from "@/lib/identity/core/operation";
import { AppError, type Outcome } from "@/lib/platform/errors";
import * as operations from "./operations";

export type OperationName = keyof typeof operations;
export type InputOf<Name extends OperationName> = Parameters<(typeof operations)[Name]>[1];
export type OutputOf<Name extends OperationName> =
  (typeof operations)[Name] extends Operation<never, infer Output> ? Output : never;

/** The operation behind each query. */
export type Queries = {
  [
    Name in OperationName as NonNullable<(typeof operations)[Name]["query"]> extends infer Query extends
      string
      ? Query
      : never
  ]: Name;
};

/** The one server action. `teamId` is the team that the page shows. */
export type Perform = <Name extends OperationName>(
  name: Name,
  input: InputOf<Name>,
  teamId?: string,
) => Promise<Outcome<OutputOf<Name>>>;

const BY_NAME: { [Name in OperationName]: Pick<Operation<never, OutputOf<Name>>, "withRawInput"> } =
  operations;

export const OPERATIONS: Operation<never, unknown>[] = Object.values(operations);

/** The name and the input are whatever a browser sent. */
export function callByName<Name extends OperationName>(
  ctx: Context,
  name: Name,
  raw: unknown,
  teamId = ctx.actor.teamId,
): Promise<OutputOf<Name>> {
  // A sign-in moves on to another team when its own is left, and an open form must not follow it there.
  if (teamId !== ctx.actor.teamId) throw new AppError("teamChanged");
  if (!Object.keys(BY_NAME).includes(name)) throw new AppError("notFound");
  return BY_NAME[name].withRawInput(ctx, raw);
}
