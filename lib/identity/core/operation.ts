import * as z from "zod";

import { AppError, invalid } from "@/lib/platform/errors";
import { parseInput } from "@/lib/platform/input";
import { type Context, inTransaction } from "./context";
import { type Actor, authorize, type Permission } from "./roles";

/** This is the input of an operation on one thing. In REST, it is the path's parameter. */
export const Id = z.string();
export const NoInput: z.ZodType<void, void> = z.void().catch(undefined);

/** Throws unless the caller has the needed relation to what the input names. */
export type RelationCheck<Input> = (ctx: Context, input: Input) => Promise<void>;

export interface OperationDeclaration<Input extends z.ZodType = z.ZodType, Output = unknown> {
  /** An operation that scripts can call has a method and a path under `/api/v1`. */
  route?: `${"GET" | "POST" | "PUT" | "PATCH" | "DELETE"} /${string}`;
  summary?: string;
  /** The caller's role must allow this, and so must their token if they use one. */
  permission: Permission | ((input: z.output<Input>, actor: Actor) => Permission);
  /**
   * The caller needs this relation to the deployment. It is `none` if the input names nothing that has an owner. An
   * operation with the permission `plan` or `deploy` must declare it, because only members have rights that differ
   * by deployment.
   */
  relation?: RelationCheck<NoInfer<z.output<Input>>> | "none";
  /**
   * The operation keeps to the accounts of a limited token by itself. Without this, such a token may call it only if
   * its path names a deployment, a run or an account.
   */
  withinAccounts?: boolean;
  /** In REST, the input is the query of a GET or the body of anything else, together with the path's parameters. */
  input: Input;
  /** OpenAPI shows this instead of `input`, where `run` parses what people typed by itself. */
  documentedInput?: z.ZodType;
  /** The answer holds a secret, so it is never kept for a replay. */
  secret?: boolean;
  /** An operation that takes a file sets this to allow a longer request. */
  maxBytes?: number;
  /** All of `run` is one transaction. An operation that waits for a cloud must not set this. */
  atomic?: boolean;
  /** The return type becomes the schema of the answer in OpenAPI. */
  run(ctx: Context, input: z.output<Input>): Promise<Output>;
}

/** An operation is one thing that a person can do. However it is called, its permission, input and relation are checked first. */
export interface Operation<Input, Output> extends Omit<
  OperationDeclaration,
  "permission" | "relation" | "run"
> {
  (ctx: Context, input: Input): Promise<Output>;
  withRawInput(ctx: Context, raw: unknown): Promise<Output>;
}

/** PostgreSQL reports this when a unique index of names refuses a row. */
const NameClash = z.object({
  cause: z.object({ code: z.literal("23505"), constraint: z.string().endsWith("_name") }),
});

export function operation<Input extends z.ZodType, Output>({
  permission,
  relation,
  run,
  ...description
}: OperationDeclaration<Input, Output>): Operation<z.input<Input>, Output> {
  async function withRawInput(ctx: Context, raw: unknown): Promise<Output> {
    if (typeof permission === "string") authorize(ctx.actor, permission);
    const input = parseInput(description.input, raw);
    const needed = typeof permission === "string" ? permission : permission(input, ctx.actor);
    authorize(ctx.actor, needed);
    if ((needed === "plan" || needed === "deploy") && !relation)
      throw new AppError("forbidden", { params: { permission: "none" } });
    if (relation && relation !== "none") await relation(ctx, input);
    const running = description.atomic ? inTransaction(ctx, (ctx) => run(ctx, input)) : run(ctx, input);
    return running.catch((error) => {
      throw NameClash.safeParse(error).success ? invalid([{ path: "name", code: "nameTaken" }]) : error;
    });
  }
  return Object.assign((ctx: Context, input: z.input<Input>) => withRawInput(ctx, input), description, {
    withRawInput,
  });
}
