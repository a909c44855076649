import * as z from "zod";
import { invalid } from "../errors";

const NameClash = z.object({
  cause: z.object({ code: z.literal("23505"), constraint: z.string().endsWith("_name") }),
});

/** For `.catch`: turns a clash on a unique index of names into an error at the name field. */
export function nameTaken(error: unknown): never {
  throw NameClash.safeParse(error).success ? invalid([{ path: "name", code: "nameTaken" }]) : error;
}
