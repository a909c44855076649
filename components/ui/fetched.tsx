import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Skeleton } from "./empty";
import { ProblemNotice } from "./notice";

/** A query's three states. Data that is already there stays on screen beside an error. */
export function Fetched<Data>({
  query: { data, error },
  children,
}: {
  query: UseQueryResult<Data>;
  children(data: Data): ReactNode;
}): ReactNode {
  return (
    <>
      <ProblemNotice shown={[]} error={error} />
      {data === undefined ? !error && <Skeleton rows={5} /> : children(data)}
    </>
  );
}
