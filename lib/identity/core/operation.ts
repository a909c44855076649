import * as z from "zod";

import { AppError, invalid } from "@/lib/platform/errors";
import { parseInput } from "@/lib/platform/input";
import { type Context, inTransaction } from "./context";
import { type Actor, authorize, type Permission } from "./roles";

/** For an operation on one thing. In REST, it is the path's parameter. */
export const Id = z.string();
export const NoInput: z.ZodType<void, void> = z.void().catch(undefined);

/** Throws unless the caller has the needed relation to what the input names. */
export type RelationCheck<Input> = (ctx: Context, input: Input) => Promise<void>;

export interface OperationDeclaration<Input extends z.ZodType = z.ZodType, Output = unknown> {
  /** Its method and path under `/api/v1`, if scripts can call it. */
  route?: `${"GET" | "POST" | "PUT" | "PATCH" | "DELETE"} /${string}`;
  summary?: string;
  /** What the caller's role, and their token if they use one, must allow. */
  permission: Permission | ((input: z.output<Input>, actor: Actor) => Permission);
  /**
   * What the caller must be to the deployment, or `none` if it names nothing that is anyone's. One with the permission
   * `deploy` is refused without it. Every other role sees all deployments, or owns them all.
   */
  relation?: RelationCheck<NoInfer<z.output<Input>>> | "none";
  /** In REST, the query of a GET or the body of anything else, together with the path's parameters. */
  input: Input;
  /** What OpenAPI shows instead, where `run` reads what people typed by itself. */
  documentedInput?: z.ZodType;
  /** Its answer holds a secret, which is never kept for a replay. */
  secret?: boolean;
  /** For one that takes a file, and so a longer request than others may be. */
  maxBytes?: number;
  /** All of `run` is one transaction. Not for one that waits for a cloud. */
  atomic?: boolean;
  /** Its return type is the schema of the answer in OpenAPI. */
  run(ctx: Context, input: z.output<Input>): Promise<Output>;
}

/** One thing that a person can do. However it is called, the permission, the input and the relation are checked first. */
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
    if (needed === "deploy" && !relation) throw new AppError("forbidden", { params: { permission: "none" } });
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
