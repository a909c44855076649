import type { InputOf, OperationName, OutputOf } from "@/lib/entry/api/calls";
import type { LinkCallName, LinkCallOutput } from "@/lib/entry/api/link-calls";
import { AppError, isAppError, type Outcome, type Problem } from "@/lib/platform/errors";
import { TEAM_HEADER } from "@/lib/platform/headers";
import { signInLink } from "@/lib/platform/sign-in-link";

async function post<Output>(path: string, input: unknown, teamId?: string): Promise<Output> {
  const response = await fetch(path, {
    method: "POST",
    headers: { "content-type": "application/json", ...(teamId && { [TEAM_HEADER]: teamId }) },
    body: JSON.stringify(input),
  });
  const outcome: Outcome<Output> = await response.json();
  if (!outcome.problem) return outcome.data;
  if (outcome.problem.code === "unauthenticated")
    location.assign(signInLink(location.pathname + location.search));
  throw new AppError(outcome.problem.code, outcome.problem);
}

/** With `teamId`, the server refuses the call if the sign-in has moved to another team. */
export function call<Name extends OperationName>(
  name: Name,
  input: InputOf<Name> | null | undefined,
  teamId?: string,
): Promise<OutputOf<Name>> {
  return post(`/api/operations/${name}`, input, teamId);
}

export function callByLink<Name extends LinkCallName>(
  name: Name,
  input: unknown,
): Promise<LinkCallOutput<Name>> {
  return post(`/api/links/${name}`, input);
}

/** An error that the server did not answer itself is a broken connection. */
export function problemOf(error: unknown): Problem {
  return isAppError(error) ? error.problem : { code: "unreachable" };
}
