import * as z from "zod";
import { nameTaken } from "@/lib/platform/db/conflicts";
import { parseInput } from "@/lib/platform/input";
import { type Context, inTransaction } from "./context";
import { type Actor, authorize, type Permission } from "./roles";

/** For an operation on one thing. In REST, it is the path's parameter. */
export const Id = z.string();
export const NoInput: z.ZodType<void, void> = z.void().catch(undefined);

export interface OperationDeclaration<Input extends z.ZodType = z.ZodType, Output = unknown> {
  /** Its method and path under `/api/v1`, if scripts can call it. */
  route?: `${"GET" | "POST" | "PUT" | "PATCH" | "DELETE"} /${string}`;
  summary?: string;
  /** Its name under `/api/queries`, if pages read it. Only for one that changes nothing. */
  query?: string;
  /** What the caller's role, and their token if they use one, must allow. */
  permission: Permission | ((input: z.output<Input>, actor: Actor) => Permission);
  /** In REST, the query of a GET or the body of anything else, together with the path's parameters. */
  input: Input;
  /** What OpenAPI shows instead, where `run` reads what people typed by itself. */
  documentedInput?: z.ZodType;
  /** Its answer holds a secret, which is never kept for a replay. */
  secret?: boolean;
  /** For one that takes a file, and so a longer request than others may be. */
  mostBytes?: number;
  /** All of `run` is one transaction. Not for one that waits for a cloud. */
  atomic?: boolean;
  /** Its return type is the schema of the answer in OpenAPI. */
  run(ctx: Context, input: z.output<Input>): Promise<Output>;
}

/** One thing that a person can do. However it is called, the permission and the input are checked first. */
export interface Operation<Input, Output> extends Omit<OperationDeclaration, "permission" | "run"> {
  (ctx: Context, input: Input): Promise<Output>;
  withRawInput(ctx: Context, raw: unknown): Promise<Output>;
}

export function operation<Input extends z.ZodType, Output, const Query extends string = never>({
  permission,
  run,
  ...description
}: OperationDeclaration<Input, Output> & { query?: Query }): Operation<z.input<Input>, Output> & {
  query?: Query;
} {
  async function withRawInput(ctx: Context, raw: unknown): Promise<Output> {
    if (typeof permission === "string") authorize(ctx.actor, permission);
    const input = parseInput(description.input, raw);
    const needed = typeof permission === "string" ? permission : permission(input, ctx.actor);
    authorize(ctx.actor, needed);
    const acting = needed === "deploy" ? { ...ctx, actor: { ...ctx.actor, changes: true } } : ctx;
    const running = description.atomic ? inTransaction(acting, (ctx) => run(ctx, input)) : run(acting, input);
    return running.catch(nameTaken);
  }
  return Object.assign((ctx: Context, input: z.input<Input>) => withRawInput(ctx, input), description, {
    withRawInput,
  });
}
