import { useMutation, useQueryClient, type UseMutationResult } from "@tanstack/react-query";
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

/** For an action that starts a run: goes to that run's page. */
export function useRunStarter(action: (input: unknown) => Promise<Outcome<StartedRun>>): Action<StartedRun> {
  const router = useRouter();
  return useAction(action, ({ runId }) => router.push(`/runs/${runId}`));
}

export function issueAt(error: Error | null, path: string): Issue | undefined {
  return error ? problemOf(error).issues?.find((issue) => issue.path === path) : undefined;
}
