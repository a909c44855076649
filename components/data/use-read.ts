import { queryOptions, useQuery, type UseQueryOptions, type UseQueryResult } from "@tanstack/react-query";
import type { InputOf, ReadName, OutputOf } from "@/lib/entry/api/calls";
import { call } from "./call";

/** An operation that takes nothing is read with null. */
export type ReadInput<Name extends ReadName> = undefined extends InputOf<Name> ? null : InputOf<Name>;

type Options<Name extends ReadName> = Omit<UseQueryOptions<OutputOf<Name>>, "queryKey" | "queryFn">;

/** Reads an operation's answer. It waits while `input` is undefined. */
export function useRead<Name extends ReadName>(
  name: Name,
  input: ReadInput<Name> | undefined,
  options?: Options<Name>,
): UseQueryResult<OutputOf<Name>> {
  return useQuery(
    queryOptions<OutputOf<Name>>({
      queryKey: [name, input],
      queryFn: () => call(name, input),
      enabled: input !== undefined,
      ...options,
    }),
  );
}
