import { headers } from "next/headers";
import { notFound, redirect } from "next/navigation";
import { readJson } from "@/lib/entry/api/read-json";
import type { Context } from "@/lib/identity/core/context";
import { AppError, ERROR_STATUS, invalid } from "@/lib/platform/errors";
import { URL_HEADER } from "@/lib/platform/headers";
import { HOME, signInLink } from "@/lib/platform/sign-in-link";
import { currentViewer } from "./auth";
import { currentClient } from "./client";
import { services, toProblem } from "./services";

export async function signedIn(): Promise<Context> {
  const viewer = await currentViewer();
  if (!viewer) throw new AppError("unauthenticated");
  const { userId, teamId, role, signInId } = viewer;
  return {
    ...services(),
    actor: { userId, teamId, role, signInId, address: (await currentClient()).address },
  };
}

/** Reads what a page sent. A browser lets no other site send JSON here, so this also stops forged requests. */
export function pageInput(request: Request, maxBytes?: number): Promise<unknown> {
  if (request.headers.get("content-type") !== "application/json")
    throw invalid([{ path: "", code: "notJson" }]);
  return readJson(request, maxBytes);
}

export function problemAnswer(error: unknown): Response {
  const problem = toProblem(error);
  return Response.json({ problem }, { status: ERROR_STATUS[problem.code] });
}

export function forRoute(call: (ctx: Context) => Promise<Response>): Promise<Response> {
  return signedIn().then(call).catch(problemAnswer);
}

export async function forPage<T>(call: (ctx: Context) => Promise<T>): Promise<T> {
  try {
    return await call(await signedIn());
  } catch (error) {
    const { code } = toProblem(error);
    if (code === "unauthenticated") return toSignIn();
    if (code === "notFound" || code === "invalid") notFound();
    throw new AppError(code);
  }
}

/** Sends a stranger to sign in, and from there back to the page that they asked for. */
export async function toSignIn(): Promise<never> {
  redirect(signInLink((await headers()).get(URL_HEADER) ?? HOME));
}
