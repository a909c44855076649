import { useMutation, type UseMutationResult, useQueryClient } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { createContext, use } from "react";
import type { InputOf, OperationName, OutputOf, Perform } from "@/lib/entry/api/calls";
import { found } from "@/lib/platform/errors";
import type { Issue } from "@/lib/platform/issues";
import type { StartedRun } from "@/lib/provisioning/runs/start-run";
import { problemOf, unwrap } from "./use-read";

export type Action<Name extends OperationName> = UseMutationResult<OutputOf<Name>, Error, InputOf<Name>>;

export const PerformContext = createContext<Perform | undefined>(undefined);

function useCall<Name extends OperationName>(name: Name): (input: InputOf<Name>) => Promise<OutputOf<Name>> {
  const perform = found(use(PerformContext));
  return async (input) => unwrap(await perform(name, input));
}

/** Performs an operation, then has the page read its data again. */
export function useAction<Name extends OperationName>(
  name: Name,
  onSuccess?: (data: OutputOf<Name>) => unknown,
): Action<Name> {
  const client = useQueryClient();
  return useMutation({
    mutationFn: useCall(name),
    onSuccess,
    onSettled: () => void client.invalidateQueries(),
  });
}

type RunStarter = {
  [Name in OperationName]: OutputOf<Name> extends StartedRun ? Name : never;
}[OperationName];

/** For an operation that starts a run: goes to that run's page, without first reading again the page that it leaves. */
export function useRunStarter<Name extends RunStarter>(
  name: Name,
  onStarted?: () => void,
): UseMutationResult<StartedRun, Error, InputOf<Name>> {
  const client = useQueryClient();
  const router = useRouter();
  const call: (input: InputOf<RunStarter>) => Promise<StartedRun> = useCall<RunStarter>(name);
  return useMutation({
    mutationFn: (input: InputOf<Name>) => call(input),
    onSuccess({ runId }) {
      onStarted?.();
      router.push(`/runs/${runId}`);
    },
    onSettled: (_started, error) => void client.invalidateQueries({ refetchType: error ? "active" : "none" }),
  });
}

export function issueAt(error: Error | null, path: string): Issue | undefined {
  return error ? problemOf(error).issues?.find((issue) => issue.path === path) : undefined;
}
