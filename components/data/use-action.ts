import { useMutation, type UseMutationResult, useQueryClient } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import type { Outcome } from "@/lib/errors";
import type { StartedRun } from "@/lib/runs/start-run";
import type { Issue } from "@/lib/spec/issues";
import { problemOf, unwrap } from "./use-read";

export type Action<T> = UseMutationResult<T, Error, unknown>;

/** Calls a server action, then has the page read its data again. */
export function useAction<T>(
  action: (input: unknown) => Promise<Outcome<T>>,
  onSuccess?: (data: T) => unknown,
): Action<T> {
  const client = useQueryClient();
  return useMutation({
    mutationFn: async (input: unknown) => unwrap(await action(input)),
    onSuccess,
    onSettled: () => void client.invalidateQueries(),
  });
}

/** For an action that starts a run: goes to that run's page, without first reading again the page that it leaves. */
export function useRunStarter(
  action: (input: unknown) => Promise<Outcome<StartedRun>>,
  onStarted?: () => void,
): Action<StartedRun> {
  const client = useQueryClient();
  const router = useRouter();
  return useMutation({
    mutationFn: async (input: unknown) => unwrap(await action(input)),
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
