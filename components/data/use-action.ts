import { useMutation, type UseMutationResult, useQueryClient } from "@tanstack/react-query";
import { isPlainObject } from "es-toolkit";
import { useRouter } from "next/navigation";
import { createContext, use, useState } from "react";
import type { InputOf, OperationName, OutputOf, Perform } from "@/lib/entry/api/calls";
import { found } from "@/lib/platform/errors";
import type { Issue } from "@/lib/platform/issues";
import { problemOf, unwrap } from "./use-read";
import { useViewer } from "./viewer";

export type Action<Name extends OperationName> = UseMutationResult<OutputOf<Name>, Error, InputOf<Name>>;

export const PerformContext = createContext<Perform | undefined>(undefined);

export function startedRunId(data: unknown): string | undefined {
  return isPlainObject(data) ? data.runId : undefined;
}

/** Performs an operation, then has the page read its data again. If it starts a run, it goes to that run's page instead. */
export function useAction<Name extends OperationName>(
  name: Name,
  onSuccess?: (data: OutputOf<Name>) => unknown,
): Action<Name> {
  const perform = found(use(PerformContext));
  const [teamId] = useState(useViewer().teamId);
  const client = useQueryClient();
  const router = useRouter();
  return useMutation({
    mutationFn: async (input) => unwrap(await perform(name, input, teamId)),
    onSuccess,
    onSettled(data) {
      const runId = startedRunId(data);
      if (runId) router.push(`/runs/${runId}`);
      void client.invalidateQueries({ refetchType: runId ? "none" : "active" });
    },
  });
}

export function issueAt(error: Error | null, path: string): Issue | undefined {
  return error ? problemOf(error).issues?.find((issue) => issue.path === path) : undefined;
}
