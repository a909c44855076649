import type * as z from "zod";
import type { Context } from "@/lib/context";
import type { JsonObject } from "@/lib/json";
import { CursorRequest, pageOf } from "@/lib/paging";
import { Item, pageSchema } from "./resources";

/** One route of `/api/v1`: a domain function, with the schemas that describe it. */
export interface Operation {
  summary: string;
  /** The query of a GET, or the body of anything else, together with the path's parameters. */
  input?: z.ZodType;
  output?: z.ZodType;
  /** Its answer holds a secret, which is never kept for a replay. */
  secret?: boolean;
  call(ctx: Context, input: JsonObject): Promise<unknown>;
}

/** For a function that takes only the id in the path. */
export function byId(
  summary: string,
  call: (ctx: Context, id: unknown) => Promise<unknown>,
  output?: z.ZodType,
): Operation {
  return { summary, output, call: (ctx, input) => call(ctx, Object.values(input).at(-1)) };
}

/** For a function that returns a whole list. */
export function listed(
  summary: string,
  list: (ctx: Context, input: JsonObject) => Promise<{ id: string }[]>,
  item: z.ZodType = Item,
): Operation {
  return {
    summary,
    input: CursorRequest,
    output: pageSchema(item),
    call: async (ctx, input) => pageOf(await list(ctx, input), input),
  };
}
