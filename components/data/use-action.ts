import { useMutation, type UseMutationResult, useQueryClient } from "@tanstack/react-query";
import { isPlainObject } from "es-toolkit";
import { useRouter } from "next/navigation";
import { useRef, useState } from "react";
import type { InputOf, OperationName, OutputOf } from "@/lib/entry/api/calls";
import type { Issue } from "@/lib/platform/issues";
import { call, problemOf } from "./call";
import { outdates } from "./outdated";
import { useViewer } from "./viewer";

export type Action<Name extends OperationName> = UseMutationResult<OutputOf<Name>, Error, InputOf<Name>>;

export function startedRunId(data: unknown): string | undefined {
  return isPlainObject(data) ? data.runId : undefined;
}

/** Performs an operation, then reads again what it can have changed. If it starts a run, that run's page opens instead. */
export function useAction<Name extends OperationName>(
  name: Name,
  onSuccess?: (data: OutputOf<Name>) => unknown,
): Action<Name> {
  const [teamId] = useState(useViewer().teamId);
  const client = useQueryClient();
  const router = useRouter();
  const inFlight = useRef(new Set<string>());
  const action = useMutation({
    mutationFn: (input: InputOf<Name>) => call(name, input, teamId),
    onSuccess,
    onSettled(data, _error, input) {
      inFlight.current.delete(JSON.stringify(input));
      const runId = startedRunId(data);
      if (runId) router.push(`/runs/${runId}`);
      void client.invalidateQueries({ refetchType: "none" });
      if (!runId)
        void client.refetchQueries({
          type: "active",
          predicate: ({ queryKey }) => outdates(name, String(queryKey[0])),
        });
    },
  });
  return {
    ...action,
    // The second press of a double click comes before React has disabled the button.
    mutate(...given) {
      const request = JSON.stringify(given[0]);
      if (inFlight.current.has(request)) return;
      inFlight.current.add(request);
      action.mutate(...given);
    },
  };
}

export function issueAt(error: Error | null, path: string): Issue | undefined {
  return error ? problemOf(error).issues?.find((issue) => issue.path === path) : undefined;
}
