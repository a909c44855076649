import { queryOptions, useQuery, type UseQueryOptions, type UseQueryResult } from "@tanstack/react-query";
import type { InputOf, OutputOf, Queries } from "@/lib/entry/api/calls";
import { AppError, isAppError, messageOf, type Outcome, type Problem } from "@/lib/platform/errors";
import { TOO_LARGE } from "@/lib/platform/headers";
import { signInLink } from "@/lib/platform/sign-in-link";

export type QueryName = keyof Queries;
export type QueryOutput<Name extends QueryName> = OutputOf<Queries[Name]>;
/** Null for a query that takes nothing. */
export type QueryInput<Name extends QueryName> =
  undefined extends InputOf<Queries[Name]> ? null : InputOf<Queries[Name]>;

export function unwrap<T>(outcome: Outcome<T>): T {
  if (!outcome.problem) return outcome.data;
  if (outcome.problem.code === "unauthenticated")
    location.assign(signInLink(location.pathname + location.search));
  throw new AppError(outcome.problem.code, outcome.problem);
}

/** Whatever the server did not answer itself is a broken connection. */
export function problemOf(error: unknown): Problem {
  return isAppError(error)
    ? error.problem
    : { code: messageOf(error) === TOO_LARGE ? "tooLarge" : "unreachable" };
}

export async function read<Name extends QueryName>(
  name: Name,
  input: QueryInput<Name> | undefined,
): Promise<QueryOutput<Name>> {
  const response = await fetch(`/api/queries/${name}`, { method: "POST", body: JSON.stringify(input) });
  return unwrap(await response.json());
}

type Options<Name extends QueryName> = Omit<UseQueryOptions<QueryOutput<Name>>, "queryKey" | "queryFn">;

/** Waits while `input` is undefined. */
export function useRead<Name extends QueryName>(
  name: Name,
  input: QueryInput<Name> | undefined,
  options?: Options<Name>,
): UseQueryResult<QueryOutput<Name>> {
  return useQuery(
    queryOptions<QueryOutput<Name>>({
      queryKey: [name, input],
      queryFn: () => read(name, input),
      enabled: input !== undefined,
      ...options,
    }),
  );
}
