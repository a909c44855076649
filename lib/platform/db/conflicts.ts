import * as z from "zod";
import { invalid } from "../errors";

const UniqueViolation = z.object({ cause: z.object({ code: z.literal("23505"), constraint: z.string() }) });

/** For `.catch`: turns a clash on a unique index of names into an error at the name field. */
export function nameTaken(indexName: string): (error: unknown) => never {
  return (error) => {
    if (UniqueViolation.safeParse(error).data?.cause.constraint !== indexName) throw error;
    throw invalid([{ path: "name", code: "nameTaken" }]);
  };
}
